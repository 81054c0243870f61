package lex

import (
	"slices"
	"strings"
	"sync"
)

// A class is a set of parts that a word can play in an answer.
type class uint16

// The classes. A word may have several.
const (
	Function    class = 1 << iota // carries no content of its own
	Determiner                    // "the", "my"
	Copula                        // ties a subject to its value
	Negation                      // denies its clause
	Alternative                   // brings in a rival answer
	Guess                         // marks a rival answer as possible
	Bound                         // makes a value a limit, or changes it
	Conclusion                    // opens the clause that a reply arrives at
	Explanation                   // opens a clause that is not the answer
	Contrast                      // "but"
	Title                         // belongs to a name without changing whose it is
)

// lexicon holds the English and Chinese words that the rules know by class.
// Cue phrases that only one rule needs stand in that rule.
var lexicon = sync.OnceValue(func() map[string]class {
	m := make(map[string]class, 512)
	for _, group := range []struct {
		class class
		words string
	}{
		{Function, `of in on at by for from to with as into during and it its he she they them his her their we i you
			there here that this these those who whom what where when how be been being has have had do does did will would
			should must can also just only simply exactly indeed clearly definitely certainly probably likely most well
			think believe say called named known answer correct final result now then actually currently sure okay ok
			的 了 在 于 有 由 叫 叫做 称为 位于 来自 它 他 她 我 这 那 就 应 应该 该 认为 一定 肯定 当然 答案 正确 吧 写 创作 发明`},
		{Function | Determiner, `the a an my our your this that`},
		{Function | Copula, `is are was were be equals 是 为 即 等于 一共 总共 共有`},
		{Negation, `not never neither nor cannot isnt arent wasnt werent dont doesnt didnt cant wont wouldnt couldnt
			shouldnt wrong incorrect unlikely except excluding doubt
			不是 并非 不在 不为 不等于 不对 不正确 错误 不会 不可能 不能 不选 没有 而非 除了 排除`},
		{Alternative, `or either versus vs alternatively otherwise 或 或者 还是`},
		{Guess, `maybe perhaps possibly might could alternatively 可能 也许 或许`},
		{Bound, `than least over under above below between before after until near nearly almost beyond outside
			minus plus squared cubed factorial twice half halves thirds quarters fourths fifths tenths hundredths
			hundreds thousands millions billions dozens negative bc bce
			至少 至多 最多 超过 大于 小于 少于 多于 不到 以上 以下 之前 之后 以前 以后 之间 附近`},
		{Function | Conclusion, `so therefore thus hence 所以 因此 故 综上`},
		{Explanation, `because since although though while whereas unlike which if unless assuming suppose whether despite
			rather instead 因为 由于 虽然 如果`},
		{Function | Contrast, `but however yet 但 但是 而是 不过`},
		{Title, `mount mt lake river ocean sea desert planet king queen emperor president sir dr mr mrs ms professor
			captain general pope lord letter word color colour number version 市 省 县 诗人 作家 画家 科学家 先生`},
	} {
		for w := range strings.FieldsSeq(group.words) {
			m[w] |= group.class
		}
	}
	return m
})

// Is reports whether a lower-case word has any of the classes c.
func Is(word string, c class) bool { return lexicon()[word]&c != 0 }

// HasClass reports whether any word of s has any of the classes c.
func HasClass(s string, c class) bool { return AnyIs(Words(s), c) }

// AnyIs reports whether any of the words has any of the classes c.
func AnyIs(ws []Word, c class) bool {
	return slices.ContainsFunc(ws, func(w Word) bool { return w.Is(c) })
}
