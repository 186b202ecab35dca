package keywords

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const rdfSpace = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

// A property is an XMP list of keywords.
type property struct {
	space, prefix, name string
	separator           string // between the parts of a path; empty for flat keywords
}

var (
	subject      = property{"http://purl.org/dc/elements/1.1/", "dc", "subject", ""}
	hierarchical = property{"http://ns.adobe.com/lightroom/1.0/", "lr", "hierarchicalSubject", "|"}
	tagsList     = property{"http://www.digikam.org/ns/1.0/", "digiKam", "TagsList", "/"}

	pathProperties = []property{
		hierarchical, tagsList,
		{"http://ns.microsoft.com/photo/1.0/", "MicrosoftPhoto", "LastKeywordXMP", "/"},
		{"http://ns.iview-multimedia.com/mediapro/1.0/", "mediapro", "CatalogSets", "|"},
	}
)

// A packet is a document of XMP, held whole so that what egsh does not know survives a change.
type packet struct {
	document *etree.Document
	rdf      *etree.Element
}

const (
	maxPacketSize = 64 << 20
	emptyPacket   = `<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="egsh">
 <rdf:RDF xmlns:rdf="` + rdfSpace + `">
 </rdf:RDF>
</x:xmpmeta>
`
)

func readPacket(r io.Reader) (*packet, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxPacketSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxPacketSize {
		return nil, fmt.Errorf("its XMP is past the limit of %d MiB", maxPacketSize>>20)
	}
	if text = bytes.TrimRight(text, "\x00"); len(bytes.TrimSpace(text)) == 0 {
		text = []byte(emptyPacket)
	}
	p := &packet{document: etree.NewDocument()}
	p.document.ReadSettings.PreserveCData = true
	if err := p.document.ReadFromBytes(text); err != nil {
		return nil, fmt.Errorf("its XMP is not well-formed XML (%w)", err)
	}
	root := p.document.Root()
	if root != nil {
		for _, e := range append(root.ChildElements(), root) {
			if is(e, rdfSpace, "RDF") {
				p.rdf = e
			}
		}
	}
	if p.rdf == nil {
		return nil, errors.New("it is not XMP, as it has no rdf:RDF")
	}
	return p, nil
}

// is matches by namespace, since a file may give it any prefix.
func is(e *etree.Element, space, name string) bool {
	return e.Tag == name && strings.TrimSuffix(e.NamespaceURI(), "/") == strings.TrimSuffix(space, "/")
}

// elements returns the photo's own elements of a property, and not those nested in other properties.
func (p *packet) elements(of property) (found []*etree.Element) {
	for _, description := range p.rdf.ChildElements() {
		for _, e := range description.ChildElements() {
			if is(e, of.space, of.name) {
				found = append(found, e)
			}
		}
	}
	return found
}

// attributes returns a property where it is one keyword in an attribute, as some programs write it.
func (p *packet) attributes(of property) (found []etree.Attr) {
	for _, description := range p.rdf.ChildElements() {
		for _, a := range description.Attr {
			if a.Key == of.name && a.NamespaceURI() == of.space {
				found = append(found, a)
			}
		}
	}
	return found
}

func (p *packet) values(of property) (texts []string) {
	for _, a := range p.attributes(of) {
		texts = append(texts, a.Value)
	}
	for _, e := range p.elements(of) {
		items := e.FindElements("./*/li")
		if len(e.ChildElements()) == 0 {
			items = append(items, e)
		}
		for _, item := range items {
			if text := strings.TrimSpace(item.Text()); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (p *packet) addKeywordsTo(s *Set) {
	for _, text := range p.values(subject) {
		s.addFlat(text)
	}
	for _, of := range pathProperties {
		for _, text := range p.values(of) {
			path := splitPath(text, of.separator)
			if len(path) == 0 || of.separator == "/" && s.hasWithSlash(text) {
				continue
			}
			s.addPath(path)
			// digiKam lists every leaf among the flat keywords, but not their roots.
			s.guessesEchoed = s.guessesEchoed || of == tagsList && path.isGuess() && s.hasFlat(path.leaf())
		}
	}
}
