package archive

import (
	"maps"
	"testing"

	"egsh/engine/method/setting"
)

func TestSettingsOfAnEarlierRelease(t *testing.T) {
	today := setting.Specs{
		setting.Int("k", 10, 1, 99, ""), setting.Bool("centre", true, "").Formerly("false"),
		setting.Int("depth", 3, 1, 9, ""), setting.Choice("kernel", []string{"chi2"}, ""),
	}
	saved := setting.Values{"k": "5", "kernel": "mine", "retired": "1"}
	for knowsAll, want := range map[bool]setting.Values{
		true:  {"k": "5", "centre": "false", "depth": "3", "kernel": "chi2"},
		false: {"k": "5", "centre": "false", "depth": "3", "kernel": "mine", "retired": "1"},
	} {
		if got := (&upgrader{knowsAll: knowsAll}).settings(t.Context(), "fit", today, saved); !maps.Equal(got, want) {
			t.Errorf("knowing every method %v: got %v, want %v", knowsAll, got, want)
		}
	}
}
