# My gateway.
llm-pi-ai:
  providers:
    mine:
      api: openai-completions
      baseURL: http://127.0.0.1:3/r/mine
      models:
        - id: plain
          input: [text, image]
      requestImageMaxBytes: 4194304
llm-deepseek:
  baseURL: http://127.0.0.1:3/r/deepseek-official
  models:
    - id: deepseek-v4-flash
      name: DeepSeek-V4-Flash
      contextWindow: 1000000
      inputModalities: [text, image]
      imagePixelBudget: 4194304
      imageMaxBytes: 4194304
    - id: deepseek-v4-pro
      name: DeepSeek-V4-Pro
      contextWindow: 1000000
      inputModalities: [text, image]
      imagePixelBudget: 4194304
      imageMaxBytes: 4194304
    - id: deepseek-v4-flash-vision-exp
      name: DeepSeek-V4-Flash-Vision-Exp
      contextWindow: 1000000
      inputModalities: [text, image]
