package keywords

import (
	"bytes"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"egsh/engine/format"
)

// An Update is what a sidecar is to gain.
type Update struct {
	Words   []string // people's tags
	Guesses []string // a model's, which replace any that were written before

	// Inherited are the keywords that the photo has elsewhere. A new sidecar repeats
	// them, since a manager that finds a sidecar may look no further.
	Inherited []Path
}

// Apply returns a sidecar, which may be empty, with an update. It keeps every other
// keyword and property, and returns the same bytes if there is nothing to change.
//
// Words go among both the flat and the hierarchical keywords. Guesses go only
// among the hierarchical ones, so that no program takes one for a plain keyword.
func (u Update) Apply(sidecar []byte) ([]byte, error) {
	p, err := readPacket(bytes.NewReader(sidecar))
	if err != nil {
		return nil, err
	}
	var held Set
	p.addKeywordsTo(&held)
	paths, words := held.Paths(), held.Words()
	gained := slices.Clone(u.Inherited)
	for _, word := range u.Words {
		gained = append(gained, Path{plain(word)})
	}
	var flat []string
	for _, path := range gained {
		if !hasFold(words, path.leaf()) {
			paths, words, flat = append(paths, path), append(words, path.leaf()), append(flat, path.leaf())
		}
	}
	hasNews := len(flat) > 0
	for _, guess := range u.Guesses {
		if !hasFold(words, plain(guess)) {
			paths = append(paths, Path{GuessRoot, plain(guess)})
		}
	}
	if !hasNews && slices.Equal(guessesIn(paths), guessesIn(held.paths)) {
		return sidecar, nil
	}

	// What a manager copied from the guesses to the flat keywords must not outlive them.
	echoes := func(text string) bool {
		isEcho := func(guess Path) bool { return guess.isGuess() && slices.Contains(guess, text) }
		isOwn := func(own Path) bool { return !own.isGuess() && slices.Contains(own, text) }
		return slices.ContainsFunc(held.paths, isEcho) && !slices.ContainsFunc(paths, isOwn)
	}
	p.edit(subject, flat, echoes)
	// Managers read the first list of paths that they find and no other, so each needs every keyword.
	for _, of := range pathProperties {
		if of != hierarchical && len(p.values(of)) == 0 {
			continue
		}
		var texts []string
		for _, path := range paths {
			texts = append(texts, strings.Join(path, of.separator))
		}
		p.edit(of, texts, func(text string) bool { return strings.HasPrefix(text, GuessRoot+of.separator) })
	}
	return p.bytes()
}

// plain keeps a word from being read as a path.
func plain(word string) string { return strings.ReplaceAll(word, "|", "¦") }

// hasFold reports whether a word is among some keywords, as a dataset would spell them.
func hasFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(held string) bool { return format.Word(held) == format.Word(word) })
}

func guessesIn(paths []Path) (words []string) {
	for _, p := range paths {
		if p.isGuess() && len(p) > 1 {
			words = append(words, strings.Join(p[1:], "/"))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// edit removes the unwanted items of a property, and then adds those that it lacks.
func (p *packet) edit(of property, texts []string, unwanted func(text string) bool) {
	if len(texts) == 0 && !slices.ContainsFunc(p.values(of), unwanted) {
		return
	}
	list := p.list(of)
	for _, e := range p.elements(of) {
		for _, item := range e.FindElements("./*/li") {
			if unwanted(strings.TrimSpace(item.Text())) {
				item.SetTail("")
				item.Parent().RemoveChild(item)
			}
		}
	}
	held := p.values(of)
	for _, text := range texts {
		if !slices.Contains(held, text) {
			held = append(held, text)
			list.CreateElement(strings.TrimPrefix(list.Space+":li", ":")).SetText(text)
		}
	}
	const depth = "\n   "
	list.SetText(depth + "  ")
	for i, items := 0, list.ChildElements(); i < len(items); i++ {
		if items[i].SetTail(depth + "  "); i == len(items)-1 {
			items[i].SetTail(depth + " ")
		}
	}
}

// list returns the rdf:Bag or rdf:Seq of a property, making one if it has none.
func (p *packet) list(of property) *etree.Element {
	for _, e := range p.elements(of) {
		if lists := e.ChildElements(); len(lists) > 0 {
			return lists[0]
		}
	}
	// A keyword that stood alone moves into the list.
	alone := p.values(of)
	for _, e := range p.elements(of) {
		e.Parent().RemoveChild(e)
	}
	for _, a := range p.attributes(of) {
		a.Element().RemoveAttr(a.FullKey())
	}
	// A description of its own can declare its prefixes whatever the others mean by them.
	description := etree.NewElement("rdf:Description")
	if p.rdf.Space != "rdf" {
		description.CreateAttr("xmlns:rdf", rdfSpace)
	}
	about := ""
	if others := p.rdf.ChildElements(); len(others) > 0 {
		about = others[0].SelectAttrValue("about", "") // XMP wants the same in all.
	}
	description.CreateAttr("rdf:about", about)
	description.CreateAttr("xmlns:"+of.prefix, of.space)
	p.rdf.CreateText(" ")
	p.rdf.AddChild(description)
	p.rdf.CreateText("\n ")
	list := indented(indented(description, of.prefix+":"+of.name, "\n  "), "rdf:Bag", "\n   ")
	for _, text := range alone {
		list.CreateElement("rdf:li").SetText(text)
	}
	return list
}

// indented gives a parent, whose own line starts with margin, a child on a line of its own.
func indented(parent *etree.Element, tag, margin string) *etree.Element {
	parent.CreateText(margin + " ")
	child := parent.CreateElement(tag)
	parent.CreateText(margin)
	return child
}

// bytes writes the packet in UTF-8, whatever it was read from.
func (p *packet) bytes() ([]byte, error) {
	for _, token := range p.document.Child {
		if declaration, ok := token.(*etree.ProcInst); ok && declaration.Target == "xml" {
			declaration.Inst = `version="1.0" encoding="UTF-8"`
		}
	}
	// Without these a line break inside a value would be read back as a space.
	p.document.WriteSettings.CanonicalAttrVal, p.document.WriteSettings.CanonicalText = true, true
	return p.document.WriteToBytes()
}
