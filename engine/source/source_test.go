package source

import (
	"context"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/realdata"
	"egsh/engine/setting"
	"egsh/engine/work"
)

// listen returns a context that writes its notes down.
func listen(t testing.TB) (context.Context, *strings.Builder) {
	notes := new(strings.Builder)
	return work.Observe(t.Context(), work.Observer{Note: func(text string) { notes.WriteString(text + "\n") }}), notes
}

func parse(t testing.TB, specs setting.Specs, settings ...string) setting.Values {
	t.Helper()
	given := map[string]string{}
	for _, pair := range settings {
		name, value, _ := strings.Cut(pair, "=")
		given[name] = value
	}
	values, err := specs.Parse(given)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func mustLoad(t testing.TB, name string, settings ...string) (d *dataset.Dataset, notes string) {
	t.Helper()
	ctx, heard := listen(t)
	d, err := Load(ctx, name, parse(t, Settings, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return d, heard.String()
}

func TestPublishedSizes(t *testing.T) {
	for _, name := range []string{"corel5k", "corel5k-lear"} {
		d, notes := mustLoad(t, realdata.Path(t, name))
		t.Log(notes)
		if len(d.Train) != 4500 || len(d.Test) != 499 || len(d.Words) != 260 {
			t.Errorf("%s: %d, %d, %d", name, len(d.Train), len(d.Test), len(d.Words))
		}
	}
}
