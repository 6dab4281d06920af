/* The formats that reader_open() tries. */
#ifndef VXP_IO_FORMATS_H
#define VXP_IO_FORMATS_H

#include <string.h>

#include "reader.h"

/* A format is recognised from this many of the file's first bytes, padded with zeros. */
#define HEAD_SIZE 1024

/* As reader_open(), for a file in a folder of planes. */
typedef outcome plane_opener(const char *path, const raw_format *raw, image_reader *reader);

/* Choose from the table in formats.c. */
outcome formats_open_file(image_reader *reader, bool may_be_raw);
outcome formats_open_folder(image_reader *reader, const raw_format *raw, plane_opener *open_file);

/* An opener gets a reader with `path`, `bytes`, `choice` and `given_axes` set, and one channel,
 * frame, level and series. It sets the rest, and may leave what it acquired to reader_close() if it
 * fails. For a folder, `head` is NULL and `bytes` is not open. */
outcome tiff_open(image_reader *reader, const uint8_t *head);

bool mrc_recognise(const image_reader *reader, const uint8_t *head);
outcome mrc_open(image_reader *reader, const uint8_t *head);

bool npy_recognise(const image_reader *reader, const uint8_t *head);
outcome npy_open(image_reader *reader, const uint8_t *head);

/* Any file of a set stands for all of it. */
bool ndtiff_recognise(const image_reader *reader, const uint8_t *head);
bool ndtiff_recognise_folder(const char *path);
outcome ndtiff_open(image_reader *reader, const uint8_t *head);

bool zarr_recognise_folder(const char *folder);
outcome zarr_open(image_reader *reader, const uint8_t *head);

bool em_recognise(const image_reader *reader, const uint8_t *head);
outcome em_open(image_reader *reader, const uint8_t *head);

bool deltavision_recognise(const image_reader *reader, const uint8_t *head);
outcome deltavision_open(image_reader *reader, const uint8_t *head);

bool png_recognise(const image_reader *reader, const uint8_t *head);
outcome png_open(image_reader *reader, const uint8_t *head);

bool fits_recognise(const image_reader *reader, const uint8_t *head);
outcome fits_open(image_reader *reader, const uint8_t *head);

bool nifti_recognise(const image_reader *reader, const uint8_t *head);
outcome nifti_open(image_reader *reader, const uint8_t *head);

bool hdf5_recognise(const image_reader *reader, const uint8_t *head);
outcome hdf5_open(image_reader *reader, const uint8_t *head);

/* XML that names the files with the voxels: OME-TIFF's companion file, and BigDataViewer's. */
bool companion_recognise(const image_reader *reader, const uint8_t *head);
outcome companion_open(image_reader *reader, const uint8_t *head);
bool bdv_recognise(const image_reader *reader, const uint8_t *head);
outcome bdv_open(image_reader *reader, const uint8_t *head);

/* For a folder that no format recognises. */
outcome folder_open(image_reader *reader, const raw_format *raw, plane_opener *open_file);

#define RAW_EXTENSIONS ".raw .bin .dat"
/* MRC stacks of particles and tilt series. Their headers do not tell them from volumes reliably. */
#define FRAME_EXTENSIONS ".mrcs .st .ali"

/* Whether a name ends in one of a list such as ".a .b", in any letter case, or in that and ".gz".
 */
bool has_extension(const char *name, const char *extensions);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
