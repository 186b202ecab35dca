// Package method holds what features, kernels, projections, link weights,
// taggers and metrics have in common: a description, and a registry.
package method

import (
	"slices"

	"egsh/engine/method/setting"
)

// Info describes a method. Each kind of method embeds it.
type Info struct {
	Name    string
	Summary string
	// Version is part of every cache key. Change it when the method's output
	// changes; a script's method carries a hash of its source here.
	Version  string
	Settings setting.Specs
}

// About returns the description.
func (i Info) About() Info { return i }

// A Method is anything that embeds Info.
type Method interface{ About() Info }

// A Registry holds the methods of one kind. Each package fills one with its
// built-in methods, and a session works on a copy.
type Registry[M Method] struct {
	Kind    string
	methods []M
}

// Add registers m, in place of any method of the same name.
func (r *Registry[M]) Add(m M) {
	// Copies of a registry share the slice, so it is never written in place.
	r.methods = slices.Clone(r.methods)
	if i := slices.Index(r.Names(), m.About().Name); i >= 0 {
		r.methods[i] = m
		return
	}
	r.methods = append(r.methods, m)
}

// Find returns the named method, or an error that suggests the nearest name.
func (r Registry[M]) Find(name string) (M, error) {
	for _, m := range r.methods {
		if m.About().Name == name {
			return m, nil
		}
	}
	var none M
	return none, setting.Unknown(r.Kind, name, r.Names())
}

// All returns the methods in the order that they were added.
func (r Registry[M]) All() []M { return slices.Clone(r.methods) }

// Infos describes the methods.
func (r Registry[M]) Infos() []Info {
	infos := make([]Info, len(r.methods))
	for i, m := range r.methods {
		infos[i] = m.About()
	}
	return infos
}

// Names lists the methods.
func (r Registry[M]) Names() []string {
	names := make([]string, len(r.methods))
	for i, m := range r.methods {
		names[i] = m.About().Name
	}
	return names
}
