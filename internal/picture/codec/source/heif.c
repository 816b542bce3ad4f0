// Reads HEIC and AVIF with libheif.
#include <libheif/heif.h>
#include <libheif/heif_sequences.h>

#include "protocol.h"

// C++ exceptions cannot be caught in this build.
void *__cxa_allocate_exception(size_t size) { exit(DAMAGED); }
void __cxa_throw(void *exception, void *type, void *destructor) { exit(DAMAGED); }

static void check(heif_error error) {
  if (error.code == heif_error_Unsupported_feature || error.code == heif_error_Plugin_loading_error) exit(UNSUPPORTED);
  if (error.code) exit(DAMAGED);
}

static void write_picture(heif_image *image) {
  int width = heif_image_get_width(image, heif_channel_interleaved);
  int height = heif_image_get_height(image, heif_channel_interleaved);
  size_t stride;
  const uint8_t *pixels = heif_image_get_plane_readonly2(image, heif_channel_interleaved, &stride);
  start_picture(width, height, heif_image_is_premultiplied_alpha(image));
  for (int y = 0; y < height; y++) fwrite(pixels + y * stride, 4, width, stdout);
  heif_image_release(image);
}

int main(void) {
  uint8_t *file = read_request();
  heif_context *context = heif_context_alloc();
  check(heif_context_read_from_memory_without_copy(context, file, request.length, NULL));
  heif_decoding_options *options = heif_decoding_options_alloc();
  options->convert_hdr_to_8bit = 1;
  options->ignore_sequence_editlist = 1;
  options->num_codec_threads = 1;

  heif_image *image;
  if (request.pictures > 1 && heif_context_has_sequence(context)) {
    heif_track *track = heif_context_get_track(context, 0);
    for (uint32_t i = 0; i < request.pictures; i++) {
      heif_error error = heif_track_decode_next_image(track, &image, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, options);
      if (error.code == heif_error_End_of_sequence) break;
      check(error);
      write_picture(image);
    }
    return 0;
  }
  heif_image_handle *handle;
  check(heif_context_get_primary_image_handle(context, &handle));
  check_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));
  check(heif_decode_image(handle, &image, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, options));
  write_picture(image);
}
