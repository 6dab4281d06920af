name: voxpeak
display_name: voxpeak
categories: ["Measurement", "Image Processing"]
contributions:
  commands:
    - id: voxpeak.find_peaks
      title: Find spots, nuclei, blobs or particles
      python_name: voxpeak._napari.widget:FindPeaks
  widgets:
    - command: voxpeak.find_peaks
      display_name: Find peaks
