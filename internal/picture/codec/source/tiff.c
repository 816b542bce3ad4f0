// Reads TIFF with libtiff, and JPEG with the libjpeg-turbo that libtiff needs anyway.
#include <string.h>

#include "protocol.h"

#include <jerror.h>
#include <jpeglib.h>
#include <tiffio.h>

static uint8_t *file;
static toff_t offset;

static tmsize_t read_file(thandle_t _, void *to, tmsize_t length) {
  if (offset >= request.length) return 0;
  if (length > request.length - offset) length = request.length - offset;
  memcpy(to, file + offset, length);
  offset += length;
  return length;
}

static toff_t seek_file(thandle_t _, toff_t to, int whence) {
  return offset = to + (whence == SEEK_CUR ? offset : whence == SEEK_END ? request.length : 0);
}

static int close_file(thandle_t _) { return 0; }
static toff_t file_size(thandle_t _) { return request.length; }

static void write_page(TIFF *tiff) {
  char reason[1024];
  TIFFRGBAImage page;
  if (!TIFFRGBAImageBegin(&page, tiff, 1, reason)) exit(UNSUPPORTED);
  check_size(page.width, page.height);
  page.req_orientation = page.orientation; // the caller turns it; libtiff can only mirror
  uint32_t *pixels = calloc(page.width * page.height, 4);
  if (!pixels || !TIFFRGBAImageGet(&page, pixels, page.width, page.height)) exit(DAMAGED);
  // libtiff multiplies colours by their alpha, but not greys.
  int straight = page.alpha == EXTRASAMPLE_UNASSALPHA && page.photometric <= PHOTOMETRIC_MINISBLACK && page.isContig;
  start_picture(page.width, page.height, !straight);
  fwrite(pixels, 4, page.width * page.height, stdout);
  free(pixels);
  TIFFRGBAImageEnd(&page);
}

static void read_tiff(void) {
  TIFF *tiff = TIFFClientOpen("", "rm", NULL, read_file, read_file, seek_file, close_file, file_size, NULL, NULL);
  if (!tiff) exit(DAMAGED);
  for (uint32_t written = 0; written < request.pictures;) {
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    if (written == 0 || !(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
      write_page(tiff);
      written++;
    }
    if (written < request.pictures && !TIFFReadDirectory(tiff)) exit(DAMAGED);
  }
}

static void on_jpeg_error(j_common_ptr jpeg) {
  int code = jpeg->err->msg_code;
  exit(code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_FRACT_SAMPLE_NOTIMPL ? UNSUPPORTED : DAMAGED);
}

// libjpeg would fill what is missing with grey, which a describer would take for the picture.
static void on_jpeg_warning(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL && code != JWRN_ADOBE_XFORM) exit(DAMAGED);
}

static void read_jpeg(void) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
  errors.error_exit = on_jpeg_error;
  errors.emit_message = on_jpeg_warning;
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file, request.length);
  jpeg_read_header(&jpeg, TRUE);
  check_size(jpeg.image_width, jpeg.image_height);
  int inks = jpeg.out_color_space == JCS_CMYK;
  if (!inks) jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  start_picture(jpeg.output_width, jpeg.output_height, 1);
  uint8_t *row = malloc(4 * jpeg.output_width);
  while (jpeg.output_scanline < jpeg.output_height) {
    jpeg_read_scanlines(&jpeg, &row, 1);
    for (uint8_t *p = row; inks && p < row + 4 * jpeg.output_width; p += 4) {
      for (int i = 0; i < 3; i++) p[i] = p[i] * p[3] / 255; // inks are stored inverted
      p[3] = 255;
    }
    fwrite(row, 4, jpeg.output_width, stdout);
  }
}

int main(void) {
  file = read_request();
  if (file[0] == 0xff) read_jpeg();
  else read_tiff();
}
