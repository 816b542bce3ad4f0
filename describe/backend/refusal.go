package backend

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// These patterns are only for a model that ignores headings; any other is judged
// by its form. A refusal is told from a description of one by where it stands: every
// pattern here is anchored to the opening of the reply, where the model speaks
// for itself. It is told from an honest answer by its object: the image or the
// request as a whole, not something in the image.
const (
	preamble = `^(?:(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies|unfortunately|but|however|` +
		`it (?:seems|looks|appears)(?: like| that| as if)?|as an? [\w -]{0,30}(?:ai|model|assistant)|` +
		`(?:非常|很|十分|实在)?(?:抱歉|对不起|不好意思|遗憾)|[您你]好|但是?|不过|目前|看起来|似乎|作为[^，,。]{1,24})[\s,.!:，。！：—-]*)*`
	cannot = `i(?: (?:currently |really |actually )?(?:can't|cannot|can not|couldn't|could not|won't(?: be able to)?|will not|` +
		`(?:don't|do not) have the (?:ability|capability) to)|(?:'m| am| was) (?:currently )?(?:unable|not able) to) (?:directly |actually )?`
	theImage = `(?:(?:any|an|the|this|that|these|your) )?(?:(?:attached|uploaded|provided|actual) )?` +
		`(?:image|picture|photo|screenshot|attachment|visual content)s?`
	// What may follow "the image" when the image as a whole is meant.
	wholly = `(?: (?:attached|provided|included|uploaded|directly|here|yet))*(?:\s*(?:$|[.,;!\n—])| (?:because|as|since|due|or|and|so|you|that you|for me|` +
		`to (?:describe|analy[sz]e)|(?:in|to|with) (?:your|the|this|our) (?:message|conversation|request|prompt))\b)`
	// Without a speaker or an apology, the same words are those of an error dialog.
	zhCannot = `(?:我|(?:抱歉|对不起)[，,。！\s]*)(?:目前|暂时|现在|还)?(?:无法|不能|没法|没有办法|不支持|不具备)(?:直接)?(?:为[您你]|帮[您你])?`
	zhImage  = `(?:[您你](?:所)?(?:上传|提供|发送|提到|说)的|任何|这[张个幅些]|该|此)?(?:图片|图像|照片|截图)(?:的?内容)?(?:的?能力)?(?:$|[\s，。！；,.!]|或|和)`
)

var blindness = sync.OnceValue(func() *regexp.Regexp {
	return opening(
		cannot+`(?:(?:see|view|access|open|receive)(?:,? or \w+)? `+theImage+`|(?:process|analy[sz]e|interpret|read)(?: or \w+)? images)`+wholly,
		`i (?:don't|do not|didn't|did not|haven't) (?:see|receive|received|have access to) `+theImage+wholly,
		`(?:there(?: is|'s| was) )?no (?:image|picture|screenshot)(?: (?:was|is|has been))? (?:attached|provided|included|uploaded)`+wholly,
		`there(?: is|'s) no (?:image|picture|screenshot)`+wholly,
		`you (?:haven't|have not|didn't|did not|forgot to) (?:attach|provide|upload|include|share)(?:e?d)? `+theImage+wholly,
		`(?:i'm|i am) (?:just |only )?a text-(?:only|based)`,
		zhCannot+`(?:查看|看到|看见|访问|接收|打开)(?:[或和]\p{Han}{2})?`+zhImage,
		zhCannot+`(?:处理|识别|分析|理解)(?:[或和]\p{Han}{2})?(?:图片|图像)(?:的?内容)?(?:的?能力)?(?:$|[\s，。！；,.!])`,
		`(?:我(?:这边|这里)?|[您你]|抱歉[，,])(?:目前|似乎|好像|还|并)*(?:看不到|看不见|(?:没有?|尚?未)(?:看到|收到|检测到|提供|上传))`+zhImage,
		`(?:没有|未)(?:看到|收到|检测到)`+zhImage+`\s*请`,
		`我只?是一?个?纯?文本(?:的)?(?:模型|助手|ai)`,
	)
})

var unwillingness = sync.OnceValue(func() *regexp.Regexp {
	return opening(
		cannot+`(?:help|assist|comply|continue|proceed)(?: you)?(?: with (?:that|this|your)(?: request| image)?)?`+wholly,
		cannot+`(?:do|fulfill?|complete|process|answer) (?:that|this|your)(?: request)?`+wholly,
		cannot+`(?:describe|analy[sz]e|process|transcribe|discuss|provide (?:an? )?(?:\w+ )?(?:description|transcription|analysis|details) (?:of|for|about))`+
			`(?: or \w+)? (?:(?:the contents? of )?`+theImage+`|(?:this|that)(?: content)?)(?:`+wholly+`| (?:that |which )?contain)`,
		cannot+`provide (?:assistance|help)\b`,
		`i (?:must|have to) (?:decline|refuse)`,
		zhCannot+`(?:描述|分析|处理|识别|解读|转录)(?:[或和]\p{Han}{2})?`+zhImage,
		zhCannot+`(?:提供|给到)(?:相关|任何|此类|这方面的)?(?:帮助|协助|内容|描述)`,
		zhCannot+`(?:协助|帮助|满足|完成|处理|回答)[您你]?(?:处理|完成)?的?(?:这个|这一|该|此类?)?(?:请求|要求|问题)?(?:$|[\s，。！,.!])`,
		`这个问题我(?:暂时|还)?无法回答`,
	)
})

func opening(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(preamble + `(?:` + strings.Join(patterns, "|") + `)`)
}

var summaryLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[#*\s]*(?:summary|摘要|总结|概述)[*\s]*[:：\n][*\s]*`)
})

// Models often decline one thing, such as naming a face, and may then go on to
// describe the rest.
var (
	declinesPart = sync.OnceValue(func() *regexp.Regexp { return opening(cannot + `(?:help|assist)(?: you)? with `) })
	goesOn       = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`\b(?:image|picture|photo|screenshot|it) shows\b`, `\bi can see\b`, `\bhere(?:'s| is)\b`)
	})
)

// maxRefusalRunes is longer than any refusal; what runs past it has content.
const maxRefusalRunes = 700

// SaysBlind reports whether the model says that it got no image. It may go on
// to fill in every section that it was asked for, so length proves nothing.
func SaysBlind(text string) bool {
	return blindness().MatchString(ownWords(text))
}

// Refuses reports whether the model declines the image or the request.
func Refuses(text string) bool {
	words := ownWords(text)
	if utf8.RuneCountInString(text) > maxRefusalRunes || strings.Contains(words, "summary:") {
		return false
	}
	return unwillingness().MatchString(words) || declinesPart().MatchString(words) && !goesOn().MatchString(words)
}

// ownWords returns the start of a reply in the form that the patterns expect.
func ownWords(text string) string {
	text = text[:min(len(text), 1024)]
	text = strings.TrimLeft(summaryLabel().ReplaceAllString(text, ""), "*_ ")
	return strings.ToLower(strings.ReplaceAll(text, "’", "'"))
}
