package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/commands/tune"
)

// keptRuns names each result's method by what tells it from the others on its dataset.
func (c *Call) keptRuns(context.Context) (runs []tune.Run, err error) {
	if i := slices.IndexFunc(c.Options, func(o Option) bool { return o.Key != "y" && o.Key != "names" }); i >= 0 {
		return nil, fmt.Errorf("results are tabled as they were scored; %s= goes with objects", c.Options[i].Key)
	}
	results, err := c.namedResults(c.Session.Unknown)
	if err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, errors.New("there are no results yet; eval makes one, or give values, as in table tagger=vote,jec")
	}
	telling := tellingFields(results)
	for _, r := range results {
		// One that was scored twice is no repeat with another seed.
		again := func(run tune.Run) bool {
			return run.Protocol == r.Protocol && slices.Equal(run.Setup, r.Setup) &&
				slices.Equal(run.Metrics, r.Metrics)
		}
		if !slices.ContainsFunc(runs, again) {
			runs = append(runs, tune.Run{Dataset: r.Field("data"), Result: r})
		}
	}
	mixed := len(protocolsOf(runs)) > 1
	for i, run := range runs {
		words := []string{run.Field("tagger")}
		for _, name := range telling {
			value := run.Field(name)
			if _, bare, isSetting := strings.Cut(name, "."); isSetting && value != "" {
				value = bare + "=" + value
			}
			words = append(words, value)
		}
		if mixed {
			words = append(words, protocolOf(run.Result))
		}
		words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
		runs[i].Method = label(strings.Join(words, ", "), run.Result)
	}
	return runs, nil
}

// tellingFields lists the facts, seeds aside, in which two results of one tagger on one dataset differ.
func tellingFields(results []session.Result) (names []string) {
	for _, a := range results {
		for _, f := range a.Setup {
			owner, _, isSetting := strings.Cut(f.Name, ".")
			differs := func(b session.Result) bool {
				alike := a.Field("data") == b.Field("data") && a.Field("tagger") == b.Field("tagger")
				return alike && b.Field(f.Name) != f.Value && (!isSetting || a.Field(owner) == b.Field(owner))
			}
			// Each split is an object, whose name comes with its seed.
			repeats := strings.HasSuffix(f.Name, ".seed") || f.Name == "dataset.changes" && a.Field("split.seed") != ""
			if !repeats && !slices.Contains(names, f.Name) && slices.ContainsFunc(results, differs) {
				names = append(names, f.Name)
			}
		}
	}
	return names
}
