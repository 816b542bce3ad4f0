// Prints what dsh-vision needs of pi-ai's built-in catalog, which DSH's files do not show:
//   node catalog.mjs > ../../../settings/dsh/catalog.json
// @ts-check
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'

/** @typedef {{api: string, baseURL: string, text: string[], image: string[]}} Endpoint */

/**
 * Finds the variable that holds a provider's key by offering it each variable's name as the value.
 * @param {import('@earendil-works/pi-ai').Provider} provider
 * @returns {Promise<string | undefined>}
 */
async function keyVariable(provider) {
  const ctx = {
    env: async (/** @type {string} */ name) => (name.endsWith('_OAUTH_TOKEN') || name.endsWith('_AUTH_TOKEN') ? undefined : name),
    fileExists: async () => false,
  }
  return (await provider.auth.apiKey?.resolve({ ctx }))?.auth.apiKey
}

/** @type {string[]} */
const lines = []
for (const provider of builtinProviders()) {
  /** @type {Endpoint[]} */
  const endpoints = []
  for (const { id, api, baseUrl: baseURL, input } of provider.getModels()) {
    let endpoint = endpoints.find((known) => known.api === api && known.baseURL === baseURL)
    if (!endpoint) endpoints.push((endpoint = { api, baseURL, text: [], image: [] }))
    endpoint[input.includes('image') ? 'image' : 'text'].push(id)
  }
  const entry = { baseURL: provider.baseUrl, apiKeyEnv: await keyVariable(provider), endpoints }
  lines.push(`${JSON.stringify(provider.id)}: ${JSON.stringify(entry)}`)
}
console.log(`{\n${lines.join(',\n')}\n}`)
