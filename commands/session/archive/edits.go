package archive

import (
	"egsh/commands/session"
	"egsh/engine/dataset"
)

func encodeCoverage(c dataset.Coverage) coverage {
	saved := coverage{
		Absent: c.Absent, Unknown: c.Unknown, Partial: c.Partial,
		User: c.By.User, Model: c.By.Model, Confirmed: c.By.Confirmed,
	}
	if c.By.Rest != dataset.FromFile {
		saved.Rest = c.By.Rest.String()
	}
	return saved
}

func (d *decoder) coverage(c coverage) dataset.Coverage {
	by := dataset.Origins{User: c.User, Model: c.Model, Rest: d.origin(c.Rest), Confirmed: c.Confirmed}
	return dataset.Coverage{Absent: c.Absent, Unknown: c.Unknown, Partial: c.Partial, By: by}
}

func (d *decoder) origin(name string) dataset.Origin {
	origin, known := dataset.ParseOrigin(name)
	d.require(known, "some tags have the unknown origin %q", name)
	return origin
}

func encodeEdit(e session.Edit) tagEdit {
	statements := convert(e.Statements, func(s dataset.Statement) statement {
		return statement{s.Image, s.Present, s.Absent, s.Unknown}
	})
	return tagEdit{statements, e.Origin.String(), string(e.Others), e.From, e.To}
}

func (d *decoder) edit(e tagEdit) dataset.Edit {
	return dataset.Edit{
		Origin: d.origin(e.Origin), Others: dataset.Others(e.Others), From: e.From, To: e.To,
		Statements: convert(e.Statements, func(s statement) dataset.Statement {
			return dataset.Statement{Image: s.Image, Present: s.Present, Absent: s.Absent, Unknown: s.Unknown}
		}),
	}
}

// checkEdits requires each dataset to stand in the history of edits, and no earlier than its input.
func (d *decoder) checkEdits() {
	for _, o := range d.session.Objects {
		if d.err != nil || o.Data == nil {
			continue
		}
		least, most := 0, 0
		if input := d.session.ByID(o.Input); input != nil {
			least, most = input.Inherited, len(d.session.Edits(o.ID))
		}
		d.require(least <= o.Inherited && o.Inherited <= most, "the edits of %s are out of order", o.Name)
	}
}
