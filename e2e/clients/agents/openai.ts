import OpenAI from "openai";
import { image, report } from "./report.ts";

const client = new OpenAI();
const model = "fake-text";
const url = `data:image/png;base64,${image}`;

const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "user", content: [{ type: "text", text: "What is this?" }, { type: "image_url", image_url: { url } }] },
];
const input: OpenAI.Responses.ResponseInput = [
  { role: "user", content: [{ type: "input_image", image_url: url, detail: "auto" }] },
  { type: "function_call", call_id: "call_1", name: "screenshot", arguments: "{}" },
  { type: "function_call_output", call_id: "call_1", output: [{ type: "input_image", image_url: url }] },
];

await report({
  chat: async () => (await client.chat.completions.create({ model, messages })).choices[0].message.content,
  chatStream: () => client.chat.completions.stream({ model, messages }).finalContent(),
  response: async () => (await client.responses.create({ model, input })).output_text,
  responseStream: async () => (await client.responses.stream({ model, input }).finalResponse()).output_text,
  count: async () => (await client.responses.inputTokens.count({ model, input })).input_tokens,
  compact: async () => (await client.responses.compact({ model, input })).object,
});
