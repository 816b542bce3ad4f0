// The protocol is in ../codec.go.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DAMAGED = 1, UNSUPPORTED = 3 };

static struct { uint32_t width, height, pictures, files, length; } request;

static uint8_t *read_request(void) {
  fread(&request, sizeof request, 1, stdin);
  uint8_t *file = malloc(request.length);
  if (!file || fread(file, 1, request.length, stdin) != request.length) exit(DAMAGED);
  return file;
}

// check_size holds a picture to the size that the caller has made room for.
static void check_size(uint32_t width, uint32_t height) {
  if ((uint64_t)width * height > (uint64_t)request.width * request.height) exit(DAMAGED);
}

static void start_picture(uint32_t width, uint32_t height, uint32_t premultiplied) {
  uint32_t header[] = {width, height, premultiplied};
  fwrite(header, sizeof header, 1, stdout);
}
