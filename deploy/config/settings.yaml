# The container's settings. Keys and tokens are named here and set in the environment.
listen: 0.0.0.0:3081
tokens:
  - {name: team, tokenEnv: TEAM_TOKEN}
log: {format: json}

# Requests go to DeepSeek, whose own image models describe with the caller's key.
# For another provider, or a describer of the team's:
#
# routes:
#   default: {upstream: "https://openrouter.ai/api"}
# describers:
#   - {preset: glm, apiKeyEnv: ZHIPUAI_API_KEY}
