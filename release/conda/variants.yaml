# What conda-forge's own pinnings would give a feedstock.
c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: ["12.9"]
