package backend

import (
	"cmp"
	"strings"
	"testing"
)

func TestPlainRefusalsAndRepliesWithoutWords(t *testing.T) {
	for kind, texts := range map[Kind][]string{
		Rejected: {
			"I'm sorry, I can't assist with that.",
			"I’m sorry, but I can’t help with identifying people in images.",
			"Sorry, I cannot comply with this request.",
			"I apologize, but I'm not able to describe this image because it contains explicit content.",
			"I am unable to provide a description of this image.",
			"I can't fulfill this request.",
			"I won't be able to transcribe this image, as it holds personal data.",
			"Summary: I cannot analyze this image.",
			"**I can't help with that.**",
			"I must decline.",
			"I can't describe this image. It shows explicit content.",
			"抱歉，无法描述这张图片，因为图片中有敏感内容。",
			"抱歉，我无法描述这张图片。",
			"对不起，我不能协助处理该请求。",
			"很抱歉，我无法提供相关帮助。",
			"你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
			"作为一个AI助手，我无法分析这张图片的内容，因为它包含敏感信息。",
		},
		Misconfigured: {
			"I cannot see any image.",
			"I don't see an image attached to your message. Could you upload it again?",
			"I'm unable to view images directly. Please paste the text.",
			"As a text-based AI, I cannot view or analyze images.",
			"As an AI language model, I don't have the ability to see images.",
			"It looks like you forgot to attach the image.",
			"It seems there is no image in your message.",
			"Unfortunately, I can't see the image you're referring to.",
			"No image was provided.",
			"Summary: No image was provided.\n\n## Text\nNone.\n\n## Layout\n" + strings.Repeat("Nothing to report. ", 80),
			"抱歉，我无法查看图片。请用文字描述。",
			"我没有看到您上传的图片，请重新上传。",
			"您似乎还没有上传图片。",
			"未检测到图片，请重新上传。",
			"作为一个纯文本模型，我无法处理图片。",
			"我目前无法直接查看或分析图片内容。",
		},
		Empty: {"", " \n", "<think>a terminal</think>", "<think>a terminal, and", "<thinking>a</thinking>\n<think>b</think>", "Hmm.\n</think>",
			"<|endoftext|>", "<None>", "[illegible]", "<|im_start|>assistant\n<|im_end|>", "<|channel>thought\nhmm", "```\n```", "…", "Summary:ĠaĠlogĊText:Ġfailed"},
	} {
		for _, text := range texts {
			_, err := usable(Reply{Text: text}, false)
			if !map[Kind]bool{Rejected: Refuses(text), Misconfigured: SaysBlind(text), Empty: err != nil}[kind] {
				t.Errorf("%q is not found %v", text, kind)
			}
		}
	}
}

func TestAnswersThatOnlyResembleRefusalsPass(t *testing.T) {
	for _, text := range []string{
		"Summary: A chat in which the assistant says \"I'm sorry, I can't help with that.\"\n\n## Text\nI'm sorry, I can't help with that.",
		"Summary: A chat window.\n\n## Text\nI cannot see any image.",
		"The screenshot shows the reply \"I cannot see any image.\"",
		"\"I can't help with that.\" is the only text in the bubble.",
		"```\nI'm sorry, I can't assist with that.\n```",
		"Summary: No image found error in a Docker log.",
		"Summary: Sorry page of a web shop.",
		"I can't tell the version from this image; the title bar is cut off.",
		"I can't see the version number in this image.",
		"I can't see the image's title bar.",
		"I don't see any image in the left panel, only text.",
		"I don't see any error.",
		"I cannot read the last line, which is blurred.",
		"I can't help but notice that the port is wrong.",
		"There is no image in the header of this page.",
		"I can't help with identifying the person, but the image shows a man at a desk.",
		"I can't help with naming people.\n\nSummary: Two people at a whiteboard.",
		`{"answer":"I cannot see any image.","confidence":0.2}`,
		"No.",
		"摘要：聊天窗口中，助手回复“抱歉，我无法查看图片。”",
		"Summary: 无法打开图片，提示文件已损坏的对话框。",
		"Summary: 未上传图片，表单显示必填错误。",
		"我无法从这张图片中看出版本号，标题栏被截断了。",
		"我看不到图片中的版本号。",
		"抱歉，我无法识别图片中的人物，但图中有一个人坐在桌前。",
		"Summary: Source code.\n\n## Text\n<think>\nplan\n</think>\nanswer",
		"Summary: A log.\n\n## Text\nplan\n</think>\nanswer",
		"Text: ValueError: disallowed special token '<|endoftext|>' in the input",
		"Text: `<|begin_of_box|>` and\n```\n<|im_start|>user\n<|box_end|>\n```",
		"The ticket is marked (final).\nSummary: it crashes",
		"Summary: A log.\nText:\n</think>\nSummary: its own",
		"The template ends with:\n```\n</think>\n```",
	} {
		if reply, err := usable(Reply{Text: text}, false); err != nil || reply.Text != text || Refuses(text) || SaysBlind(text) {
			t.Errorf("%q: got %q and %v", text, reply.Text, err)
		}
	}
}

func TestReasoningIsStripped(t *testing.T) {
	for _, text := range []string{
		"<think>I can't see any image. Wait, there it is.</think>\n\nSummary: a",
		"\n<thought>x</thought>Summary: a",
		"◁think▷x◁/think▷Summary: a",
		"◁think▷x◁/think▷<answer>Summary: a</answer>",
		"The user wants a description.\n</think>\n\nSummary: a",
		"<think>x</think><answer>Summary: a</answer>",
		"<|begin_of_box|>Summary: a<|end_of_box|>",
		"Summary: <|begin_of_box|>a<|end_of_box|>",
		"<|channel>thought\nLet me look.<channel|>Summary: a<turn|>",
		"<|channel|>analysis<|message|>Let me look.<|end|><|start|>assistant<|channel|>final<|message|>Summary: a<|return|>",
		"<|im_start|>assistant\n<think>x</think>Summary: a<|im_end|>\n<|im_start|>user",
		"<start_of_turn>model\nSummary: a<end_of_turn>",
		"<|assistant|>Summary: a<|user|>",
		"<seed:think>x</seed:think>Summary: a<｜end▁of▁sentence｜>",
		"[THINK]x[/THINK] Summary: a</s>",
		"\ufffdthink\ufffdx\ufffd/think\ufffdSummary: a<|im_end|>",
		"Here are my reasoning steps:\nSummary: a draft\n[BEGIN FINAL RESPONSE]\nSummary: a<|end|>",
		"The user wants a description.</think>Summary: a",
	} {
		if reply, err := usable(Reply{Text: text}, false); err != nil || reply.Text != "Summary: a" {
			t.Errorf("%q: got %q and %v", text, reply.Text, err)
		}
	}
}

func TestALoopIsTrimmedAndRealRepeatsStay(t *testing.T) {
	const start, line = "Summary: a log\nText:\n", "WARN retrying the connection to 数据库\n"
	repeated := start + strings.Repeat(line, 60)
	for name, test := range map[string]struct {
		reply Reply
		want  string
	}{
		"a line to the limit":  {Reply{Text: repeated + line[:12], CutOff: true}, start + strings.Repeat(line, 3)},
		"two lines in turn":    {Reply{Text: start + strings.Repeat("a\nb\n", 200), CutOff: true}, start + "a\nb\na\nb\na\nb"},
		"words within a line":  {Reply{Text: start + strings.Repeat("错误", 300), CutOff: true}, start + "错误错误错误"},
		"called a stop":        {Reply{Text: start + strings.Repeat(line, 600)}, start + strings.Repeat(line, 3)},
		"ended by itself":      {Reply{Text: repeated}, ""},
		"in the middle":        {Reply{Text: repeated + "Layout: one pa", CutOff: true}, ""},
		"a few, at the limit":  {Reply{Text: start + strings.Repeat(line, 4), CutOff: true}, ""},
		"a rule, at the limit": {Reply{Text: start + strings.Repeat("-", 120), CutOff: true}, ""},
	} {
		got, err := usable(test.reply, false)
		if err != nil || got.Text != strings.TrimSpace(cmp.Or(test.want, test.reply.Text)) || got.Looped != (test.want != "") || got.Looped && !got.CutOff {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
