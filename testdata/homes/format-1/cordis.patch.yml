- insert:
    - id: mcp-dsh-vision
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: vision
        transport: stdio
        command: $DSH_HOME/bin/dsh-vision
        args: [mcp]
        env: !!js ({...process.env})
