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
	"egsh/engine/work/cache"
)

func plain(name string, extract func(p *photo.Photo) []float32) Method {
	return Method{
		Info:    method.Info{Name: name},
		Extract: func(p *photo.Photo, _ setting.Values) []float32 { return extract(p) },
	}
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
	got := must(
		planned(
			append([]Method{m}, builtins("rgb")...),
			d,
			map[string]string{"gain": "2", "size": "32"},
		).All(
			t.Context(),
		),
	)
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

func TestPortionsMakeTheWhole(t *testing.T) {
	var calls atomic.Int64
	set, dir := planned(append(builtins("hsv"), counted("own", &calls)), sampleDataset(t, 7), nil), t.TempDir()
	want := must(set.All(t.Context()))
	calls.Store(0)
	for _, index := range []int{0, 2, 0} {
		if err := set.Warm(withStore(t, dir), Portion{index, 3}); err != nil {
			t.Fatal(err)
		}
	}
	if cold := set.Cold(withStore(t, dir), 3); !slices.Equal(cold, []Portion{{1, 3}}) || calls.Load() != 5 {
		t.Errorf("after %d calls, %v are cold", calls.Load(), cold)
	}
	if !sameMatrices(must(set.All(withStore(t, dir))), want) || calls.Load() != 7 {
		t.Errorf("the whole differs, or took %d calls", calls.Load())
	}
	wantError(t, set.Warm(t.Context(), Portion{3, 3}), "no such portion")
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

func TestEachPhotoIsExtractedOnce(t *testing.T) {
	all := sampleDataset(t, 12)
	fewer := &dataset.Dataset{Images: all.Images[3:]}
	for name, store := range map[string]*cache.Store{
		"ample":           cache.NewStore(t.TempDir(), 1<<30, 1<<30),
		"no memory":       cache.NewStore(t.TempDir(), 0, 1<<30),
		"no disk":         cache.NewStore("", 1<<30, 0),
		"neither":         cache.NewStore("", 0, 0),
		"too little disk": cache.NewStore(t.TempDir(), 0, 100),
	} {
		var calls atomic.Int64
		ctx, methods := cache.With(t.Context(), store), append(builtins("hsv"), counted("own", &calls))
		must(planned(methods, fewer, nil).All(ctx))
		outside := planned(methods, fewer, nil)
		for row := range all.Images {
			must(planned(methods, all, nil).View(ctx, 1, dataset.Rows([]int{row})))
			must(outside.View(ctx, 1, dataset.Photos(all.Images[row:])))
		}
		got := must(planned(methods, all, nil).All(ctx))
		if calls.Load() != 12 || !sameMatrices(got, must(planned(methods, all, nil).All(t.Context()))) {
			t.Errorf("%s: 12 photos took %d calls, or got other values", name, calls.Load())
		}
	}
}

func TestTimedPhotosAreDescribedAfresh(t *testing.T) {
	var calls atomic.Int64
	ctx, d := withStore(t, ""), sampleDataset(t, 2)
	set := planned([]Method{counted("own", &calls)}, d, nil)
	must(set.All(ctx))
	for _, ctx := range []context.Context{ctx, Afresh(ctx), Afresh(ctx), ctx} {
		must(set.Of(ctx, dataset.Batch{Photos: d.Images[:1]}))
	}
	if calls.Load() != 4 {
		t.Errorf("two photos and two timings took %d calls", calls.Load())
	}
}

func TestAStoppedExtractionResumes(t *testing.T) {
	d, dir := sampleDataset(t, 20), t.TempDir()
	ctx, cancel := context.WithCancel(withStore(t, dir))
	defer cancel()
	var calls atomic.Int64
	stopper := []Method{plain("stop", func(p *photo.Photo) []float32 {
		if calls.Add(1) == 9 {
			cancel()
			return []float32{-1} // as unfinished work might be
		}
		return []float32{float32(p.Width)}
	})}
	if _, err := planned(stopper, d, nil).All(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	set := planned(stopper, d, nil)
	absent, before := len(set.Absent(withStore(t, dir))), calls.Load()
	got := must(set.All(withStore(t, dir)))
	if absent == 20 || calls.Load()-before != int64(absent) || !sameMatrices(got, must(set.All(t.Context()))) {
		t.Errorf("%d photos were left, and the values are %v", absent, got[0].Data)
	}
}

func TestSavedFeaturesServePhotosThatAreGone(t *testing.T) {
	d, ctx := sampleDataset(t, 5), withStore(t, "")
	set := planned(builtins("rgb", "hue"), d, nil)
	if len(set.Extracted(ctx)) > 0 {
		t.Error("features were computed in order to be saved")
	}
	want := must(set.Of(ctx, dataset.Rows([]int{3, 1})))
	store := cache.NewStore("", 1<<30, 0)
	store.Pin(set.Records(set.Extracted(ctx)), false)
	for _, image := range d.Images {
		os.Remove(image.Path)
	}
	opened, photos := cache.With(t.Context(), store), dataset.Pick(d.Images, []int{3, 1})
	if !sameMatrices(must(set.Describe(opened, photos)), want) {
		t.Error("photos from outside got other values")
	}
	if !sameMatrices(must(planned(builtins("rgb"), &dataset.Dataset{Images: photos}, nil).All(opened)), want[:1]) {
		t.Error("another dataset got other values")
	}
	_, err := planned(builtins("hsv"), d, nil).All(opened)
	wantError(t, err, "0.png")
}
