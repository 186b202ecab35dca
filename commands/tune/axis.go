// Package tune scores a pipeline at many settings, and searches for the best.
package tune

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/method/setting"
)

// MaxPoints bounds a sweep, so that a slip in a range is refused and not run.
const MaxPoints = 100000

// An Axis is a setting and the values to try.
type Axis struct {
	// Key is a setting as set takes it, "features", "projection" or "tagger" for the method,
	// or the protocol's "n" or "seed".
	Key    string
	Values []string
}

// IsSeed reports whether the axis only repeats a method.
func (a Axis) IsSeed() bool { return a.Key == "seed" || strings.HasSuffix(a.Key, ".seed") }

// Label names the method at a point: by its values, but for its seeds.
func Label(axes []Axis, point Point) string {
	var words []string
	for i, axis := range axes {
		if axis.picksMethod() {
			words = append(words, point[i])
		} else if !axis.IsSeed() {
			words = append(words, axis.Key+"="+point[i])
		}
	}
	return strings.Join(words, ", ")
}

// A Point has one value for each axis.
type Point []string

// ParseAxis reads values separated by commas, each of which may be a range
// FROM:TO or FROM:TO:STEP, or a list in brackets.
func ParseAxis(key, text string) (Axis, error) {
	axis, depth, start := Axis{Key: key}, 0, 0
	for i, r := range text + "," {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == ',' && depth == 0:
			values, err := expand(strings.TrimSpace(text[start:i]))
			if err != nil {
				return axis, fmt.Errorf("%s: %w", key, err)
			}
			axis.Values, start = append(axis.Values, values...), i+1
		}
	}
	if len(axis.Values) == 0 {
		return axis, fmt.Errorf("%s has no values to try; write them as 5,10,20 or 0:1:0.1", key)
	}
	return axis, nil
}

func expand(item string) ([]string, error) {
	parts := strings.Split(item, ":")
	if len(parts) == 1 {
		return slices.DeleteFunc(parts, func(part string) bool { return part == "" }), nil
	}
	bounds := []float64{0, 0, 1}
	for i, part := range parts {
		x, err := strconv.ParseFloat(part, 64)
		if err != nil || i > 2 {
			return nil, fmt.Errorf("%q is not a range FROM:TO:STEP", item)
		}
		bounds[i] = x
	}
	steps := math.Floor((bounds[1]-bounds[0])/bounds[2] + 1e-9)
	if !(steps >= 0 && steps < MaxPoints) {
		return nil, fmt.Errorf("the range %s must go from FROM to TO by STEP, in under %d steps", item, MaxPoints)
	}
	var values []string
	for i := range int(steps) + 1 {
		// Twelve digits drop the binary residue of sums such as 0.1 + 0.2.
		x, _ := strconv.ParseFloat(strconv.FormatFloat(bounds[0]+float64(i)*bounds[2], 'g', 12, 64), 64)
		if math.Abs(x) < 1e-9*math.Abs(bounds[2]) && i > 0 {
			x = 0
		}
		values = append(values, setting.FormatFloat(x))
	}
	return values, nil
}

// Grid returns every combination of values, the first axis changing slowest.
func Grid(axes []Axis) ([]Point, error) {
	points := []Point{nil}
	for _, axis := range axes {
		if len(points)*len(axis.Values) > MaxPoints {
			return nil, fmt.Errorf("that is more than %d points; try fewer values, or tune with no ranges", MaxPoints)
		}
		var longer []Point
		for _, point := range points {
			for _, value := range axis.Values {
				longer = append(longer, append(slices.Clip(point), value))
			}
		}
		points = longer
	}
	return points, nil
}
