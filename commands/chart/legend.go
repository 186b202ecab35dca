package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The room for a legend's sample, and after its name.
const (
	sampleWidth = 4 * cellWidth
	entryGap    = 2 * cellWidth
)

func entryWidth(pen pen, s Series) vg.Length {
	return sampleWidth + cellWidth + pen.text(8, nil).Width(s.Name) + entryGap
}

// legend returns, for each entry, the series of every panel that it stands for.
func (f *Figure) legend() (entries [][]*Series) {
	for _, panel := range f.Panels {
		all := panel.Series
		if panel.Network != nil {
			all = panel.Network.Kinds
		}
		for i, s := range all {
			at := slices.IndexFunc(entries, func(same []*Series) bool {
				return same[0].Name == s.Name && same[0].Hue == s.Hue
			})
			if at >= 0 {
				entries[at] = append(entries[at], &all[i])
			} else if s.Name != "" {
				entries = append(entries, []*Series{&all[i]})
			}
		}
	}
	return entries
}

// RenameLegend takes a name for each entry, in order.
func (f *Figure) RenameLegend(names []string) error {
	entries := f.legend()
	if len(names) != len(entries) {
		var present []string
		for _, same := range entries {
			present = append(present, same[0].Name)
		}
		return fmt.Errorf("legend has %d names, and the plot's has %d: %q", len(names), len(entries), present)
	}
	for i, same := range entries {
		for _, s := range same {
			s.Name = names[i]
		}
	}
	return nil
}

// legendRows sets the entries in rows that fit. A change of dash starts a row, if all do not fit in one.
func (f *Figure) legendRows(pen pen, width vg.Length) (rows [][]Series) {
	var entries []Series
	var total, used vg.Length
	for _, same := range f.legend() {
		s := *same[0]
		s.Name = clip(s.Name, pen.text(8, nil), width-2*sampleWidth-entryGap)
		entries, total = append(entries, s), total+entryWidth(pen, s)
	}
	for i, s := range entries {
		newDash := i > 0 && total > width && s.Dash != entries[i-1].Dash && len(entries) > 3
		if used += entryWidth(pen, s); i == 0 || used > width || newDash {
			rows, used = append(rows, nil), entryWidth(pen, s)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], s)
	}
	return rows
}

func drawLegendRow(pen pen, c draw.Canvas, row []Series, y vg.Length) {
	x := c.Center().X + entryGap/2
	for _, s := range row {
		x -= entryWidth(pen, s) / 2
	}
	style := pen.text(8, nil)
	style.XAlign = draw.XLeft
	for _, s := range row {
		sample := vg.Point{X: x + sampleWidth, Y: y}
		if s.Line {
			c.StrokeLine2(s.lineStyle(), x, y, x+sampleWidth, y)
			sample.X -= sampleWidth / 2
		}
		if s.X = nil; s.Markers {
			s.mark(pen, c, sample.Sub(vg.Point{X: 1}))
		}
		c.FillText(style, vg.Point{X: x + sampleWidth + cellWidth, Y: y}, s.Name)
		x += entryWidth(pen, s)
	}
}
