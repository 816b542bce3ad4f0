# Nothing listens at these addresses.
listen: 127.0.0.1:3
describers: [{name: eyes, baseURL: "http://127.0.0.1:2/v1", model: m}]
originals: {maxIdle: 590000h}
routes:
  deepseek-official:
    upstream: http://127.0.0.1:1
    sees: [deepseek-v4-flash-vision-exp]
  mine:
    upstream: http://127.0.0.1:1/v1
