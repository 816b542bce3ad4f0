import Anthropic from "@anthropic-ai/sdk";
import { image, report } from "./report.ts";

const client = new Anthropic();
const model = "fake-text";
const block: Anthropic.ImageBlockParam = { type: "image", source: { type: "base64", media_type: "image/png", data: image } };

const messages: Anthropic.MessageParam[] = [
  { role: "user", content: [block, { type: "text", text: "What is this?" }] },
  { role: "assistant", content: [{ type: "tool_use", id: "toolu_1", name: "screenshot", input: {} }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: [block] }] },
];

await report({
  message: async () => (await client.messages.create({ model, messages, max_tokens: 100 })).content.find((b) => b.type === "text")?.text,
  messageStream: () => client.messages.stream({ model, messages, max_tokens: 100 }).finalText(),
  count: async () => (await client.messages.countTokens({ model, messages })).input_tokens,
});
