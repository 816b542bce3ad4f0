// JavaScript for Automation. Methods without arguments take no parentheses.
ObjC.import("Foundation");
ObjC.import("Vision");

const ACCURATE = 0;

/**
 * With no arguments, describes the engine; otherwise reads an image.
 * @param {string[]} argv the image's path, then language tags
 * @returns {string} JSON
 */
function run(argv) {
  const request = $.VNRecognizeTextRequest.alloc.init;
  request.recognitionLevel = ACCURATE;
  if (argv.length === 0) {
    const languages = request.respondsToSelector("supportedRecognitionLanguagesAndReturnError:")
      ? request.supportedRecognitionLanguagesAndReturnError($())
      : $.VNRecognizeTextRequest.supportedRecognitionLanguagesForTextRecognitionLevelRevisionError(ACCURATE, request.revision, $());
    return JSON.stringify({
      version: $.NSProcessInfo.processInfo.operatingSystemVersionString.js,
      languages: ObjC.deepUnwrap(languages),
    });
  }

  request.usesLanguageCorrection = false; // it would turn identifiers into words
  request.recognitionLanguages = $(argv.slice(1));
  const handler = $.VNImageRequestHandler.alloc.initWithURLOptions($.NSURL.fileURLWithPath(argv[0]), $({}));
  const error = $();
  if (!handler.performRequestsError($([request]), error)) {
    throw new Error(ObjC.unwrap(error.localizedDescription));
  }
  const lines = [];
  for (let i = 0; i < request.results.count; i++) {
    const observation = request.results.objectAtIndex(i);
    const { origin, size } = observation.boundingBox;
    const text = observation.topCandidates(1).objectAtIndex(0).string.js;
    lines.push({ text, x: origin.x, y: origin.y, w: size.width, h: size.height });
  }
  return JSON.stringify(lines);
}
