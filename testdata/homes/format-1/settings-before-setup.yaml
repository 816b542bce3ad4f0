# My gateway.
llm-pi-ai:
  providers:
    mine:
      api: openai-completions
      baseURL: http://127.0.0.1:1/v1
      models:
        - id: plain
