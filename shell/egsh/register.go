package egsh

import (
	"context"
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"egsh/commands/session"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/shell/goeval"
)

// A Setting is one that a method or command declares.
type Setting struct{ spec setting.Spec }

// Int declares a whole number from lo to hi.
func (Functions) Int(name string, value, lo, hi int, help string) Setting {
	return Setting{setting.Int(name, value, lo, hi, help)}
}

// Float declares a number from lo to hi.
func (Functions) Float(name string, value, lo, hi float64, help string) Setting {
	return Setting{setting.Float(name, value, lo, hi, help)}
}

// Bool declares a switch.
func (Functions) Bool(name string, value bool, help string) Setting {
	return Setting{setting.Bool(name, value, help)}
}

// Choice declares one of several words; the first is the default.
func (Functions) Choice(name string, choices []string, help string) Setting {
	return Setting{setting.Choice(name, slices.Clone(choices), help)}
}

// Text declares free text.
func (Functions) Text(name, value, help string) Setting {
	return Setting{setting.Text(name, value, help)}
}

// Tuned gives the values, separated by spaces, that tune tries when given none.
func (s Setting) Tuned(values string) Setting { return Setting{s.spec.Tuned(values)} }

// Settings are the values that a method or command is run with.
type Settings struct{ values setting.Values }

// Text returns a setting as it is written.
func (s Settings) Text(name string) string { return s.values.Text(name) }

// Float returns a number, or 0 where a word such as "off" stands for it.
func (s Settings) Float(name string) float64 { return s.values.Float(name) }

// Int returns a whole number.
func (s Settings) Int(name string) int { return s.values.Int(name) }

// Bool returns a switch.
func (s Settings) Bool(name string) bool { return s.values.Bool(name) }

// A registration is one method or command of a script.
type registration struct {
	kind     string
	info     method.Info
	callback *goeval.Callback
	add      func(method.Info)
	unknown  string // why its values cannot be kept, as the user was last told
}

// A family is what a new member of a registry must not clash with.
type family struct {
	kind     string
	builtins []string
	reserved setting.Specs // the settings beside which a member's own are given
	shares   bool          // all members' settings are given together
}

func validName(name string) bool { return token.IsIdentifier(name) || token.IsKeyword(name) }

// register adds a method, in place of any of the same kind and name that a script added.
func (f Functions) register(fam family, name, summary string, settings []Setting, add func(method.Info)) {
	r := f.r
	reg := &registration{
		kind: fam.kind, info: method.Info{Name: name, Summary: summary}, callback: r.in.Claim(), add: add,
	}
	f.outside(func(ctx context.Context, _ *session.Session) error {
		if !validName(name) {
			return fmt.Errorf("%q cannot name a %s: use a letter, then letters, digits and _", name, fam.kind)
		}
		if slices.Contains(fam.builtins, name) {
			return fmt.Errorf("the %s %s is built in; pick another name", fam.kind, name)
		}
		isOld := func(old *registration) bool { return old.kind == fam.kind && old.info.Name == name }
		earlier, others := r.methods, slices.DeleteFunc(slices.Clone(r.methods), isOld)
		for _, s := range settings {
			spec, err := fam.admit(s.spec, reg.info.Settings, others)
			if err != nil {
				return err
			}
			reg.info.Settings = append(reg.info.Settings, spec)
		}
		r.methods = slices.Concat(others, []*registration{reg})
		if i := slices.IndexFunc(earlier, isOld); i >= 0 {
			r.followEdit(ctx, earlier[i], reg)
		}
		return nil
	})
}

// admit checks a setting, and returns it with a canonical default.
func (fam family) admit(spec setting.Spec, earlier setting.Specs, others []*registration) (_ setting.Spec, err error) {
	if !validName(spec.Name) {
		return spec, fmt.Errorf("%q cannot name a setting: use a letter, then letters, digits and _", spec.Name)
	}
	if _, taken := slices.Concat(fam.reserved, earlier).Find(spec.Name); taken {
		return spec, fmt.Errorf("this %s already has a setting %s; pick another name", fam.kind, spec.Name)
	}
	if spec.Default, err = spec.Parse(spec.Default); err != nil {
		return spec, fmt.Errorf("the default of %w", err)
	}
	for _, other := range others {
		if theirs, ok := other.info.Settings.Find(spec.Name); ok && fam.shares && other.kind == fam.kind &&
			!reflect.DeepEqual(theirs, spec) {
			return spec, fmt.Errorf("the %s %s declares %s otherwise; declare it alike, or pick another name",
				fam.kind, other.info.Name, spec.Name)
		}
	}
	return spec, nil
}

// install puts the scripts' methods in the session, each with the version of what it now depends on.
func (r *Runner) install(ctx context.Context) {
	if len(r.methods) == 0 {
		return
	}
	var scripts []*goeval.Script
	versions := map[string]string{}
	maps.Copy(versions, r.session.Versions)
	for _, reg := range r.methods {
		info, title, unknown := reg.info, reg.kind+" "+reg.info.Name, ""
		if reg.kind != "command" {
			info.Version, unknown = r.in.Version(reg.callback)
		}
		if versions[title] = info.Version; unknown != "" {
			delete(versions, title)
		}
		// No metric's value is kept.
		if unknown != "" && unknown != reg.unknown && unknown != goeval.Busy && reg.kind != "metric" {
			work.Note(ctx, "the %s is computed afresh for each command, since %s", title, unknown)
		}
		reg.unknown, scripts = unknown, append(scripts, reg.callback.Script())
		reg.add(info)
	}
	r.session.Versions = versions
	if needed, ok := r.in.Needed(scripts); ok {
		// Code that came with a saved session, and has not been run, stays with it.
		// Go that the user declined stays with the session that it came in, unless they have since run it.
		r.session.Declined = slices.DeleteFunc(slices.Clone(r.session.Declined), func(s session.Snippet) bool {
			return slices.Contains(needed, s)
		})
		r.session.Code = slices.Concat(r.session.Declined, needed)
	}
}

// Expect fails unless a method, such as "tagger mine", has a version. Exported scripts check their Go with it.
func (f Functions) Expect(method, version string) {
	f.outside(func(ctx context.Context, s *session.Session) error {
		if f.r.install(ctx); s.Versions[method] != version {
			return fmt.Errorf("the %s is not as it was exported: its Go was edited, or read other objects or values "+
				"here; "+
				"make those objects before that Go, or delete this line to go on with the method as it is", method)
		}
		return nil
	})
}

// call runs a method's callback, and whatever reads what it returns, in one turn.
func (r *Runner) call(ctx context.Context, kind, name string, do func() error) error {
	var failure error
	err := r.in.Call(context.WithValue(ctx, inMethod{}, true), func() { failure = do() })
	if err == nil {
		err = failure
	}
	if err != nil && kind != "" {
		return fmt.Errorf("%s %s: %w", kind, name, err)
	}
	return err
}
