package isomap

import (
	"context"
	"math"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

func distancesOf(points [][2]float64) *linalg.Dense[float64] {
	d := linalg.New[float64](len(points), len(points))
	for i, a := range points {
		for j, b := range points {
			d.Row(i)[j] = math.Hypot(a[0]-b[0], a[1]-b[1])
		}
	}
	return d
}

func apart(places *linalg.Dense[float64], i, j int) float64 {
	return math.Hypot(places.At(i, 0)-places.At(j, 0), places.At(i, 1)-places.At(j, 1))
}

func TestPlaneIsKeptWhenAllAreLinked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := make([][2]float64, rapid.IntRange(3, 20).Draw(t, "n"))
		for i := range points {
			points[i] = [2]float64{
				float64(rapid.IntRange(-9, 9).Draw(t, "x")), float64(rapid.IntRange(-9, 9).Draw(t, "y")),
			}
		}
		want := distancesOf(points)
		places, err := Embed(context.Background(), want, len(points))
		if err != nil {
			t.Fatal(err)
		}
		for i := range points {
			for j := range i {
				if got := apart(places, i, j); !(math.Abs(got-want.At(i, j)) < 1e-5) {
					t.Fatalf("%d to %d is %g, want %g", i, j, got, want.At(i, j))
				}
			}
		}
	})
}

// The steps grow, so each point's nearest is the one before, but for a gap that cuts the chain in two.
func TestBrokenArcIsJoinedAndUnrolled(t *testing.T) {
	var points [][2]float64
	for i, angle := 0, 0.0; i < 200; i++ {
		if angle += 0.015 + 0.0001*float64(i); i == 100 {
			angle += 0.1
		}
		points = append(points, [2]float64{math.Cos(angle), math.Sin(angle)})
	}
	d := distancesOf(points)
	places, err := Embed(t.Context(), d, 1)
	if err != nil {
		t.Fatal(err)
	}
	along := 0.0
	for i := 1; i < len(points); i++ {
		if along += d.At(i-1, i); !(math.Abs(apart(places, 0, i)-along) < 1e-5) {
			t.Fatalf("point %d is %g from the start, want %g", i, apart(places, 0, i), along)
		}
	}
}

func TestRefusals(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for n, ctx := range map[int]context.Context{2: t.Context(), MaxPoints + 1: t.Context(), 10: stopped} {
		if _, err := Embed(ctx, linalg.New[float64](n, n), 3); err == nil {
			t.Errorf("%d points gave no error", n)
		}
	}
}
