package photo

import (
	"iter"
	"slices"
)

// boxes yields the type and contents of each box of an ISO base media file, or of a box that holds others.
func boxes(data []byte) iter.Seq2[string, *cursor] {
	return func(yield func(string, *cursor) bool) {
		for c := (cursor{data: data}); len(c.data) >= 8; {
			size, kind := c.uint(4), string(c.bytes(4))
			switch size {
			case 0:
				size = len(c.data)
			case 1:
				size = c.uint(8) - 16
			default:
				size -= 8
			}
			if body := c.bytes(size); c.short || !yield(kind, &cursor{data: body}) {
				return
			}
		}
	}
}

// A box is a type and its contents, which stay in place in the file.
type box struct {
	kind  string
	body  []byte
	index []byte // by which an item refers to it
}

// A heif is the description of the items in a HEIC or AVIF file (ISO/IEC 23008-12).
type heif struct {
	brands     []string
	primary    int
	primaryID  []byte        // where the file names it
	properties map[int][]box // of each item, in the order in which they apply
	itemFlags  map[int][]byte
	references []reference
	complete   bool // the file does not stop inside a box
}

type reference struct {
	kind     string
	from, to int
}

func readBoxes(data []byte) (h heif) {
	h.properties, h.itemFlags = map[int][]box{}, map[int][]byte{}
	for kind, body := range boxes(data) {
		h.complete = cap(body.data)-len(body.data) == cap(data)-len(data)
		switch kind {
		case "ftyp":
			for len(body.data) >= 4 {
				h.brands = append(h.brands, string(body.bytes(4)))
			}
		case "meta":
			h.readMeta(after(body.data, 4))
		}
	}
	return h
}

// idSize reads the version and flags that start a box, and returns the size of the item numbers in it.
func idSize(body *cursor) (size, flags int) {
	version, flags := body.uint(1), body.uint(3)
	return 2 + 2*min(version, 1), flags
}

func (h *heif) readMeta(meta []byte) {
	for kind, body := range boxes(meta) {
		switch kind {
		case "pitm":
			size, _ := idSize(body)
			h.primaryID = body.bytes(size)
			h.primary = (&cursor{data: h.primaryID}).uint(size)
		case "iref":
			size, _ := idSize(body)
			for kind, link := range boxes(body.data) {
				from := link.uint(size)
				for count := link.uint(2); count > 0 && !link.short; count-- {
					h.references = append(h.references, reference{kind, from, link.uint(size)})
				}
			}
		case "iinf":
			countSize, _ := idSize(body)
			for _, entry := range boxes(after(body.data, int64(countSize))) {
				version, flags := entry.uint(1), entry.bytes(3)
				h.itemFlags[entry.uint(2+2*min(version/3, 1))] = flags
			}
		case "iprp":
			h.readProperties(body.data)
		}
	}
}

func (h *heif) readProperties(container []byte) {
	var all []box
	for kind, body := range boxes(container) {
		if kind == "ipco" {
			for kind, property := range boxes(body.data) {
				all = append(all, box{kind: kind, body: property.data})
			}
		}
		if kind != "ipma" {
			continue
		}
		size, flags := idSize(body)
		indexSize := 1 + flags&1
		for items := body.uint(4); items > 0 && !body.short; items-- {
			item := body.uint(size)
			for range body.uint(1) {
				// The top bit says whether the property is essential, and indices count from 1.
				field := body.bytes(indexSize)
				index := (&cursor{data: field}).uint(indexSize) &^ (1 << (8*indexSize - 1))
				if index > 0 && index <= len(all) {
					h.properties[item] = append(h.properties[item], box{all[index-1].kind, all[index-1].body, field})
				}
			}
		}
	}
}

func (h *heif) firstTile(item int) (tile int, isGrid bool) {
	for _, r := range h.references {
		if r.kind == "dimg" && r.from == item {
			return r.to, true
		}
	}
	return 0, false
}

// property returns what follows a prefix in an item's property. A grid leaves some to its tiles.
func (h *heif) property(item int, kind, prefix string) (c *cursor, found bool) {
	candidates := h.properties[item]
	if tile, isGrid := h.firstTile(item); isGrid {
		candidates = slices.Concat(candidates, h.properties[tile])
	}
	for _, b := range candidates {
		if b.kind == kind && startsWith(b.body, prefix) {
			return &cursor{data: b.body[len(prefix):]}, true
		}
	}
	return &cursor{}, false
}

// alpha returns the item that holds the primary one's transparency, or 0.
func (h *heif) alpha() int {
	for _, r := range h.references {
		if r.kind != "auxl" || r.to != h.primary {
			continue
		}
		for _, role := range []string{"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", "urn:mpeg:hevc:2015:auxid:1"} {
			if _, isAlpha := h.property(r.from, "auxC", "????"+role+"\x00"); isAlpha {
				return r.from
			}
		}
	}
	return 0
}
