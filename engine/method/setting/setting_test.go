package setting

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	specs := Specs{
		Int("dims", 5, 1, 100, "").Or("all"), Float("gamma", 0.3, 0, 1, ""), Bool("unit", true, ""),
		Choice("norm", []string{"train", "batch"}, ""), Int("radius", 1, 1, 8, "").List(),
	}
	for given, want := range map[string]string{
		"dims=1e2": "100", "dims=ALL": "all", "gamma=.50": "0.5", "unit=off": "false", "radius=[1, 2,4]": "[1,2,4]",
		"radius=[2]": "2", "radius=1,2": "[1,2]",
		"dims=2.5":  `dims must be an integer from 1 to 100 or all, not "2.5"`,
		"gamma=NaN": "gamma must be a number from 0 to 1",
		"gamma=0,5": `not "0,5"`, "norm=bacth": "did you mean batch?", "gama=1": "did you mean gamma?",
		"radius=[]": "at least one value",
	} {
		name, text, _ := strings.Cut(given, "=")
		if values, err := specs.Parse(map[string]string{name: text}); err == nil && values[name] != want ||
			err != nil && (len(want) < 8 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %q, %v; want %s", given, values[name], err, want)
		}
	}
}
