import { type Content, GoogleGenAI } from "@google/genai";
import { image, report } from "./report.ts";

const { models } = new GoogleGenAI({});
const model = "fake-text";
const inlineData = { mimeType: "image/png", data: image };

const contents: Content[] = [
  { role: "user", parts: [{ inlineData }, { text: "What is this?" }] },
  { role: "model", parts: [{ functionCall: { name: "screenshot", args: {} } }] },
  { role: "user", parts: [{ functionResponse: { name: "screenshot", response: { ok: true }, parts: [{ inlineData }] } }] },
];

await report({
  content: async () => (await models.generateContent({ model, contents })).text,
  contentStream: async () => {
    const chunks = await Array.fromAsync(await models.generateContentStream({ model, contents }));
    return chunks.map((chunk) => chunk.text).join("");
  },
  count: async () => (await models.countTokens({ model, contents })).totalTokens,
});
