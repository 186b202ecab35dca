package feature

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func plain(name string, extract func(p *photo.Photo) []float32) Method {
	return Method{Info: method.Info{Name: name}, Extract: func(p *photo.Photo, _ setting.Values) []float32 { return extract(p) }}
}

// counted is a method that counts its calls.
func counted(name string, calls *atomic.Int64) Method {
	return plain(name, func(p *photo.Photo) []float32 {
		calls.Add(1)
		return []float32{float32(p.Width), float32(p.Planes[0][p.Width*p.Height/2])}
	})
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestPlainMethodGetsItsSettingsAndTheScaledPhoto(t *testing.T) {
	m := Method{
		Info: method.Info{Name: "wide", Settings: setting.Specs{setting.Float("gain", 1, 0, 9, "")}},
		Extract: func(p *photo.Photo, s setting.Values) []float32 {
			clear(p.Planes[0]) // which must not reach rgb
			return []float32{float32(p.Width) * float32(s.Float("gain"))}
		},
	}
	d := sampleDataset(t, 2)
	got := must(planned(append([]Method{m}, builtins("rgb")...), d, map[string]string{"gain": "2", "size": "32"}).All(t.Context()))
	if !slices.Equal(got[0].Data, []float32{64, 64}) {
		t.Errorf("got %v", got[0].Data)
	}
	if !sameMatrices(got[1:], must(planned(builtins("rgb"), d, map[string]string{"size": "32"}).All(t.Context()))) {
		t.Error("one method's writes to the photo reached another")
	}
}

func TestFaultyMethodsAreNamed(t *testing.T) {
	d := sampleDataset(t, 3)
	for cause, row := range map[string]func() []float32{
		"2 values":  func() []float32 { return []float32{1, 2} },
		"no values": func() []float32 { return nil },
		"NaN":       func() []float32 { return []float32{float32(math.NaN())} },
		"-Inf":      func() []float32 { return []float32{float32(math.Inf(-1))} },
		"oops":      func() []float32 { panic("oops") },
	} {
		m := plain("odd", func(p *photo.Photo) []float32 {
			if p.Width == 64 {
				return []float32{1}
			}
			return row()
		})
		m.Serial = true
		_, err := planned([]Method{m}, d, nil).All(t.Context())
		wantError(t, err, "feature odd", "photo p1", cause)

		ctx, set := withStore(t, ""), planned([]Method{m}, sampleDataset(t, 1), nil)
		must(set.All(ctx))
		_, err = set.Describe(ctx, d.Images[1:2])
		wantError(t, err, "feature odd", "photo p1", cause)
	}
}

func TestSerialMethodRunsAlone(t *testing.T) {
	var running atomic.Int64
	m := plain("alone", func(*photo.Photo) []float32 {
		defer running.Add(-1)
		running.Add(1)
		time.Sleep(time.Millisecond)
		return []float32{float32(running.Load())}
	})
	m.Serial = true
	if most := slices.Max(must(planned([]Method{m}, sampleDataset(t, 12), nil).All(t.Context()))[0].Data); most != 1 {
		t.Errorf("%v calls ran at once", most)
	}
}

func TestOnlyMissingViewsAreComputed(t *testing.T) {
	var first, second atomic.Int64
	d, dir := sampleDataset(t, 4), t.TempDir()
	want := must(planned([]Method{counted("first", &first)}, d, nil).All(withStore(t, dir)))
	first.Store(0)
	got := must(planned([]Method{counted("second", &second), counted("first", &first)}, d, nil).All(withStore(t, dir)))
	if first.Load() != 0 || second.Load() < 4 || !sameMatrices(got[1:], want) {
		t.Errorf("%d calls of the cached method and %d of the new one", first.Load(), second.Load())
	}
}

func TestSharesJoinIntoTheWhole(t *testing.T) {
	var calls atomic.Int64
	set := planned(append(builtins("hsv"), counted("own", &calls)), sampleDataset(t, 7), nil)
	want := must(set.All(t.Context()))
	for warmed, wantNotes := range map[int]int{3: 0, 2: 1} {
		dir, notes := t.TempDir(), 0
		for part := range warmed {
			if err := set.Warm(withStore(t, dir), part, 3); err != nil {
				t.Fatal(err)
			}
		}
		calls.Store(0)
		if err := set.Join(work.Observe(withStore(t, dir), work.Observer{Note: func(string) { notes++ }}), 3); err != nil {
			t.Fatal(err)
		}
		if notes != wantNotes || (calls.Swap(0) > 0) != (wantNotes > 0) {
			t.Errorf("with %d of 3 shares warm, Join gave %d notes or did the wrong work", warmed, notes)
		}
		if !sameMatrices(must(set.All(withStore(t, dir))), want) || calls.Load() > 0 {
			t.Errorf("with %d of 3 shares warm, All did not find the joined views", warmed)
		}
	}
	wantError(t, set.Warm(t.Context(), 3, 3), "no such share")
	wantError(t, set.Join(t.Context(), 8), "1 to 7")
}

func TestGivenFeatures(t *testing.T) {
	d, values := sampleDataset(t, 2), linalg.Wrap(2, 1, []float32{-1, 2})
	given := []dataset.Feature{{Name: "net", Key: cache.MatrixKey(values), Values: values}}
	s := Specs(builtins("rgb")).Defaults()
	set := must(Plan(builtins("rgb"), given, s, d))
	if got := must(set.All(t.Context())); set.Views[1].Name != "net" || got[1] != values {
		t.Errorf("views %v", set.Views)
	}
	_, err := set.Describe(t.Context(), d.Images)
	wantError(t, err, "net", "new photo")

	bare := &dataset.Dataset{Name: "bare", Images: make([]dataset.Image, 2)}
	must(must(Plan(nil, given, nil, bare)).All(t.Context()))
	_, err = Plan(builtins("rgb"), given, s, bare)
	wantError(t, err, "bare has no photos")
	_, err = Plan(nil, given, s, sampleDataset(t, 3))
	wantError(t, err, "2 rows", "3 images")
	given[0].Name = "rgb"
	_, err = Plan(builtins("rgb"), given, s, d)
	wantError(t, err, "two different features")
}

func TestFailuresKeepNothing(t *testing.T) {
	d, dir := sampleDataset(t, 3), t.TempDir()
	ctx, cancel := context.WithCancel(withStore(t, dir))
	stopper := plain("stop", func(*photo.Photo) []float32 { cancel(); return []float32{1} })
	if _, err := planned(append(builtins("rgb"), stopper), d, nil).All(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	os.Remove(d.Images[2].Path)
	_, err := planned(builtins("rgb"), d, nil).All(withStore(t, dir))
	wantError(t, err, "2.png")
	if entries := must(os.ReadDir(dir)); len(entries) > 0 {
		t.Errorf("the cache holds %v", entries)
	}
}
