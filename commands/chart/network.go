package chart

import (
	"image"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
)

// A Network is nodes in columns, so that no label can cover another, and the links between them.
type Network struct {
	Nodes []Node // each column's from the top down
	Links []Link
	Kinds []Series // the name and the look of each kind of link
}

// A Node is shown as its photo if it has one, and otherwise as its label.
type Node struct {
	Label  string
	Image  dataset.Image
	Column int
}

// A Link is as thick as its weight, relative to the largest of its kind.
type Link struct {
	From, To, Kind int
	Weight         float64
}

// counts returns how many nodes each column has.
func (n *Network) counts() (counts []int) {
	for _, node := range n.Nodes {
		for len(counts) <= node.Column {
			counts = append(counts, 0)
		}
		counts[node.Column]++
	}
	return counts
}

func (n *Network) height(pen pen) vg.Length {
	if pen.sketch {
		return vg.Length(max(slices.Max(n.counts()), 20)) * pen.line
	}
	return max(vg.Length(slices.Max(n.counts())), 22) * pen.line
}

func (n *Network) draw(pen pen, c draw.Canvas) {
	counts, style := n.counts(), pen.text(8, nil)
	style.XAlign = draw.XLeft
	labels, photos := make([]string, len(n.Nodes)), make([]image.Image, len(n.Nodes))
	boxes := make([]vg.Rectangle, len(n.Nodes))
	widths := make([]vg.Length, len(counts))
	for i, node := range n.Nodes {
		labels[i] = clip(node.Label, style, 0.8*c.Size().X/vg.Length(len(counts)))
		boxes[i].Max = vg.Point{X: style.Width(labels[i]), Y: pen.line}
		if p := new(photo.Photo); !pen.sketch && node.Image.Thumbnail(p, 160) == nil {
			side := min(36, 0.9*c.Size().Y/vg.Length(counts[node.Column]))
			scale := min(side/vg.Length(p.Height), 1.5*side/vg.Length(p.Width))
			photos[i], boxes[i].Max = p.Image(), vg.Point{X: vg.Length(p.Width), Y: vg.Length(p.Height)}.Scale(scale)
		}
		widths[node.Column] = max(widths[node.Column], boxes[i].Max.X)
	}
	gap := c.Size().X
	for _, width := range widths {
		gap -= width
	}
	gap /= vg.Length(max(1, len(widths)-1))
	placed := make([]int, len(counts))
	for i, node := range n.Nodes {
		x := c.Min.X
		for _, width := range widths[:node.Column] {
			x += width + gap
		}
		if node.Column < len(widths)-1 || photos[i] != nil {
			indent := widths[node.Column] - boxes[i].Max.X
			if node.Column > 0 {
				indent /= 2 // The first column is set to the right, and the others are centred.
			}
			x += indent
		}
		y := c.Max.Y - c.Size().Y*(vg.Length(placed[node.Column])+0.5)/vg.Length(counts[node.Column])
		corner := vg.Point{X: x, Y: y - boxes[i].Max.Y/2}
		boxes[i] = vg.Rectangle{Min: corner, Max: corner.Add(boxes[i].Max)}
		placed[node.Column]++
	}
	n.drawLinks(c, boxes)
	for i, box := range boxes {
		if photos[i] != nil {
			c.DrawImage(box, photos[i])
		} else {
			c.FillText(style, vg.Point{X: box.Min.X, Y: (box.Min.Y + box.Max.Y) / 2}, labels[i])
		}
	}
}

// drawLinks joins facing sides, and bows a link within a column out to the left.
func (n *Network) drawLinks(c draw.Canvas, boxes []vg.Rectangle) {
	heaviest := make([]float64, len(n.Kinds))
	for _, link := range n.Links {
		heaviest[link.Kind] = max(heaviest[link.Kind], link.Weight)
	}
	for _, link := range n.Links {
		left, right := link.From, link.To
		if n.Nodes[left].Column > n.Nodes[right].Column {
			left, right = right, left
		}
		a, b := boxes[left], boxes[right]
		from := vg.Point{X: a.Max.X + 3, Y: (a.Min.Y + a.Max.Y) / 2}
		to := vg.Point{X: b.Min.X - 3, Y: (b.Min.Y + b.Max.Y) / 2}
		pull := (from.X + to.X) / 2
		if n.Nodes[left].Column == n.Nodes[right].Column {
			from.X = a.Min.X - 3
			pull = min(from.X, to.X) - 12 - max(from.Y-to.Y, to.Y-from.Y)/8
		}
		const steps = 24
		var curve []vg.Point
		for i := range steps + 1 { // a cubic Bézier curve that leaves both ends level
			t := vg.Length(i) / steps
			u := 1 - t
			curve = append(curve, vg.Point{
				X: u*u*u*from.X + 3*u*t*pull + t*t*t*to.X, Y: from.Y + t*t*(3-2*t)*(to.Y-from.Y),
			})
		}
		style := n.Kinds[link.Kind].lineStyle()
		style.Width = vg.Length(0.2 + 0.7*link.Weight/heaviest[link.Kind])
		c.StrokeLines(style, curve)
	}
}
