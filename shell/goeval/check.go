package goeval

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"egsh/engine/method/setting"
)

// languageVersion makes the checker refuse later additions, such as ranging over a function.
const languageVersion = "go1.22"

// check parses and checks a segment, and gives its names their meanings.
func (in *Interpreter) check(s *segment, script *Script) (err error) {
	s.file, err = parser.ParseFile(in.files, "", s.text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return s.placeOf(list[0].Pos.Line).fault(errors.New(list[0].Msg))
	}
	if err := in.refuse(s); err != nil {
		return err
	}
	s.file.Name.Name = "main"
	s.script, s.pkg, s.prefix = script, types.NewPackage("main", "main"), fmt.Sprintf("Script%d_", len(in.segments))
	s.info = types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses:      map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
		Instances: map[*ast.Ident]types.Instance{},
	}
	in.segments[s.pkg] = s
	if s.kind != wholeFile {
		in.inherit(s)
	}
	var first *types.Error
	config := types.Config{Importer: in.packages, GoVersion: languageVersion, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok && !s.allows(e) && (first == nil || e.Pos < first.Pos) {
			first = &e
		}
	}}
	_ = types.NewChecker(&config, in.files, s.pkg, &s.info).Files([]*ast.File{s.file}) // Error has seen them all.
	if first != nil && in.keyLiterals(s) {
		return in.check(s, script)
	}
	if first != nil {
		return in.faultAt(s, first.Pos, in.explain(first.Msg))
	}
	in.declare(s)
	return nil
}

func (in *Interpreter) faultAt(s *segment, at token.Pos, message string) error {
	return s.placeOf(in.files.Position(at).Line).fault(errors.New(message))
}

// allows picks the errors that are none at a prompt, and the further lines of other errors.
func (s *segment) allows(e types.Error) bool {
	shown := s.shown()
	return e.Soft && strings.Contains(e.Msg, "and not used") || strings.HasPrefix(e.Msg, "\t") ||
		shown != nil && e.Pos >= shown.Pos() && strings.HasSuffix(e.Msg, "is not used") && !s.isNested(e.Pos)
}

func (s *segment) isNested(at token.Pos) bool {
	return s.pkg.Scope().Innermost(at) != s.info.Scopes[s.body().Type]
}

func (in *Interpreter) explain(message string) string {
	if name, ok := strings.CutPrefix(message, "undefined: "); ok {
		if name == "sync" || name == "atomic" {
			return message + "; " + errNoLocks.Error()
		}
		known := slices.Sorted(maps.Keys(in.names))
		for _, path := range in.packages.paths() {
			for _, member := range slices.Sorted(maps.Keys(in.packages.offered[path])) {
				known = append(known, packageName(path)+"."+member)
			}
		}
		return message + setting.Suggest(name, known)
	}
	if strings.Contains(message, "requires go1.") {
		return message + "; scripts are " + languageVersion
	}
	return message
}

// refuse finds the Go that would be unsafe or wrong in yaegi, and that no translation mends.
func (in *Interpreter) refuse(s *segment) error {
	for n := range ast.Preorder(s.file) {
		message := ""
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.ChanType:
			message = "scripts have no goroutines or channels; call the function directly"
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				message = "scripts have no goroutines or channels"
			}
		case *ast.FuncType:
			if n.TypeParams != nil {
				message = "scripts cannot declare generic functions; write it for one type"
			}
		case *ast.TypeSpec:
			if n.TypeParams != nil {
				message = "scripts cannot declare generic types; write it for one type"
			}
		case *ast.ImportSpec:
			if n.Name != nil && n.Name.Name == "." {
				message = "scripts cannot import a package as ."
			}
		case *ast.FuncDecl:
			if s.kind == statements && n != s.body() {
				message = "a } closes nothing"
			}
		}
		if message != "" {
			return in.faultAt(s, n.Pos(), message)
		}
	}
	return nil
}

// inherit puts in a segment's scope the earlier globals that it mentions, and the packages, which need no import.
func (in *Interpreter) inherit(s *segment) {
	own := declaredNames(s.file)
	for n := range ast.Preorder(s.file) {
		ident, ok := n.(*ast.Ident)
		if !ok || own[ident.Name] || s.pkg.Scope().Lookup(ident.Name) != nil {
			continue
		}
		switch object := in.names[ident.Name].(type) {
		case *types.PkgName:
			again := types.NewPkgName(0, s.pkg, ident.Name, object.Imported())
			s.pkg.Scope().Insert(again)
			in.globals[again] = in.globals[object]
		case nil:
			paths := in.packages.paths()
			if i := slices.IndexFunc(paths, func(path string) bool { return packageName(path) == ident.Name }); i >= 0 {
				pkg, _ := in.packages.Import(paths[i]) // It is on the list.
				s.pkg.Scope().Insert(types.NewPkgName(0, s.pkg, ident.Name, pkg))
			}
		default:
			s.pkg.Scope().Insert(object)
		}
	}
}

func declaredNames(file *ast.File) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			names[n.Name.Name] = names[n.Name.Name] || n.Recv == nil
		case *ast.TypeSpec:
			names[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		case *ast.ImportSpec:
			if n.Name != nil {
				names[n.Name.Name] = true
			} else {
				names[packageName(strings.Trim(n.Path.Value, "\"`"))] = true
			}
		}
		return false
	})
	return names
}

// declare makes globals of what a segment defines. At a prompt, a variable or function of the same name
// and type takes the old one's place, so that earlier code sees it. A file never disturbs earlier code.
func (in *Interpreter) declare(s *segment) {
	scopes := []*types.Scope{s.pkg.Scope()}
	switch s.kind {
	case statements:
		scopes = []*types.Scope{s.info.Scopes[s.body().Type]}
	case declarations:
		scopes = append(scopes, s.info.Scopes[s.file])
	}
	for _, scope := range scopes {
		for _, name := range scope.Names() {
			object := scope.Lookup(name)
			if object.Pkg() != s.pkg || !object.Pos().IsValid() {
				continue
			}
			g, old := &global{name: s.prefix + name}, in.names[name]
			switch {
			case s.kind != wholeFile && holdsValue(object) && holdsValue(old) &&
				types.Identical(object.Type(), old.Type()):
				g = in.globals[old]
			case holdsValue(object):
				s.fresh = append(s.fresh, object)
			}
			if _, isType := object.(*types.TypeName); isType {
				s.types = append(s.types, g)
			}
			if was := in.globals[old]; s.kind != wholeFile && was != nil && was != g && was.called {
				s.outdated = append(s.outdated, name)
			}
			in.globals[object], in.names[name], s.script.touched[g] = g, object, true
		}
	}
	for _, object := range s.info.Uses {
		if g := in.globals[object]; g != nil {
			s.script.touched[g] = true
		}
	}
}

func holdsValue(object types.Object) bool {
	switch object.(type) {
	case *types.Var, *types.Func:
		return true
	}
	return false
}
