package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"egsh/commands/session"
	"egsh/commands/tune"
	"egsh/engine/method"
)

// versions gives the version of every method, under names such as "tagger vote".
// That of a scripted method is a hash of its source and of the variables that it uses.
func versions(s *session.Session) map[string]string {
	all, m := map[string]string{}, s.Methods
	for kind, infos := range map[string][]method.Info{
		"feature": m.Features.Infos(), "kernel": m.Kernels.Infos(), "weight": m.LinkWeights.Infos(),
		"tagger": m.Taggers.Infos(),
	} {
		for _, info := range infos {
			all[kind+" "+info.Name] = info.Version
		}
	}
	return all
}

// versionsInUse keeps to the scripted methods that some object or axis names.
func versionsInUse(s *session.Session, axes []tune.Axis) map[string]string {
	var texts []string
	for _, o := range s.Objects {
		texts = slices.AppendSeq(slices.Concat(texts, o.Step.Args, []string{o.Step.Method}),
			maps.Values(o.Step.Settings))
	}
	for _, axis := range axes {
		texts = append(texts, axis.Values...)
	}
	named := strings.FieldsFunc(strings.Join(texts, ","), func(r rune) bool { return strings.ContainsRune("[],+ ", r) })
	used, builtIn := versions(s), versions(session.New())
	maps.DeleteFunc(used, func(key, _ string) bool {
		_, name, _ := strings.Cut(key, " ")
		_, isBuiltIn := builtIn[key]
		return isBuiltIn || !slices.Contains(named, name)
	})
	return used
}

// checkVersions refuses to go on with a method that might give other numbers than the submitter's would.
func checkVersions(s *session.Session, wanted map[string]string) error {
	have := versions(s)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if have[key] != wanted[key] {
			return fmt.Errorf("the %s is not here what it was in the shell, though its Go was run again; "+
				"let it depend only on variables that get the same values each time, or leave out via=slurm", key)
		}
	}
	return nil
}
