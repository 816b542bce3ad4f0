# What differs between versions of DSH, oldest first. An entry holds until the
# next one. "models" is DEFAULT_MODELS of DSH's llm-deepseek package, without the
# fields that only repeat a default.

- since: 0.1.0-rc.8 # the first that can send an image to DeepSeek
  sameCatalog: true
  refusesLargeImages: true
  models:
    - &flash {id: deepseek-v4-flash, name: DeepSeek-V4-Flash, contextWindow: 1000000}
    - &pro {id: deepseek-v4-pro, name: DeepSeek-V4-Pro, contextWindow: 1000000}

- since: 0.1.1-0
  sameCatalog: true
  models: &withVision
    - *flash
    - *pro
    - &vision
      id: deepseek-v4-flash-vision-exp
      name: DeepSeek-V4-Flash-Vision-Exp
      contextWindow: 1000000
      inputModalities: [text, image]

- since: 0.1.2-0
  models: *withVision

- since: 0.1.5-0
  models: &withV41
    - id: deepseek-flash
      name: DeepSeek-V41-Flash
      contextWindow: 1000000
      inputModalities: [text, image]
      systemPromptUpdate: in-history
    - id: deepseek-v4-flash
      name: DeepSeek-V4-Flash
      description: Fast, efficient, and economical; suited to focused, routine, or parallel tasks.
      contextWindow: 1000000
    - &describedPro
      id: deepseek-v4-pro
      name: DeepSeek-V4-Pro
      description: Stronger agentic coding, knowledge, and difficult reasoning; suited to complex or quality-critical tasks at higher cost.
      contextWindow: 1000000
    - *vision

- since: 0.1.6-0
  messages: true
  models: *withV41

- since: 0.1.7-0
  messages: true
  profilePatches: true
  models:
    - id: deepseek-flash
      name: DeepSeek-V41-Flash
      contextWindow: 1000000
      inputModalities: [text, image]
      systemPromptUpdate: in-history
      toolUpdate: addition-only
    - *describedPro

# Here the context window is left to DSH, whose default differs between builds.
- since: 0.2.0-0
  messages: true
  profilePatches: true
  models: &withV41Renamed
    - id: deepseek-flash
      name: DeepSeek-V4.1-Flash
      inputModalities: [text, image]
      systemPromptUpdate: in-history
      toolUpdate: addition-only
    - id: deepseek-v4-pro
      name: DeepSeek-V4-Pro
      description: Stronger agentic coding, knowledge, and difficult reasoning; suited to complex or quality-critical tasks at higher cost.

- since: 0.2.1-alpha.3 # the upgrade guide files it under the changes that follow alpha.2
  messages: true
  profilePatches: true
  storedKeysFirst: true
  models: *withV41Renamed
