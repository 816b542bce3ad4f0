# The first two link their native binary into place when they are installed.
allowBuilds:
  "@anthropic-ai/claude-code": true
  opencode-ai: true
  protobufjs: false
