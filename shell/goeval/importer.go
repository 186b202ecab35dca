package goeval

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/traefik/yaegi/interp"
)

// An importer describes compiled packages to go/types, from their symbols, and imports them into yaegi.
type importer struct {
	yaegi   *interp.Interpreter
	offered map[string]Symbols
	known   map[string]*types.Package // including those that only lend a type to an offered one
	named   map[reflect.Type]types.Type
	aliases map[string]string // of the packages that yaegi has imported
}

func newImporter(yaegi *interp.Interpreter, offered, more map[string]Symbols) *importer {
	maps.Copy(offered, more)
	im := &importer{yaegi, offered, map[string]*types.Package{}, map[reflect.Type]types.Type{}, map[string]string{}}
	for path, table := range offered {
		im.use(path, table)
	}
	// Yaegi shows a script's Error and String methods only to the functions that are said to look for them.
	methods := []reflect.Type{reflect.TypeFor[error](), reflect.TypeFor[fmt.Stringer]()}
	printers := map[reflect.Value][]reflect.Type{}
	for name, function := range offered["fmt"] {
		if strings.Contains(strings.ToLower(name), "print") || name == "Errorf" {
			printers[function] = methods
		}
	}
	_ = yaegi.Use(interp.Exports{".": {"MapTypes": reflect.ValueOf(printers)}}) // Only a malformed key fails.
	return im
}

// use names every package alike, since translated code goes by aliases, and yaegi would patch one named fmt.
func (im *importer) use(path string, table Symbols) {
	_ = im.yaegi.Use(interp.Exports{path + "/compiled": table}) // Only a malformed key fails.
}

// alias returns the name of a package in translated code.
func (im *importer) alias(path string) string {
	if im.aliases[path] == "" {
		im.use(path, nil)
		im.aliases[path] = "_package" + strconv.Itoa(len(im.aliases))
		declare(im.yaegi, fmt.Sprintf("import %s %q", im.aliases[path], path))
	}
	return im.aliases[path]
}

func packageName(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

func (im *importer) paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(im.offered)), maps.Keys(genericPackages))
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(path string) bool { return path == runtimePath })
}

func (im *importer) find(path string) *types.Package {
	if im.known[path] == nil {
		im.known[path] = types.NewPackage(path, packageName(path))
	}
	return im.known[path]
}

var errNoLocks = errors.New("scripts have no goroutines, so they need no locks")

// Import implements types.Importer.
func (im *importer) Import(path string) (*types.Package, error) {
	if !slices.Contains(im.paths(), path) {
		if strings.HasPrefix(path, "sync") {
			return nil, errNoLocks
		}
		return nil, fmt.Errorf("scripts have %s", strings.Join(im.paths(), ", "))
	}
	pkg := im.find(path)
	if pkg.Complete() {
		return pkg, nil
	}
	if source, generic := genericPackages[path]; generic {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package "+path+"\n"+source, 0)
		if err != nil {
			return nil, err
		}
		return pkg, types.NewChecker(&types.Config{IgnoreFuncBodies: true}, files, pkg, nil).Files([]*ast.File{file})
	}
	for name, value := range im.offered[path] {
		if token.IsExported(name) {
			pkg.Scope().Insert(im.object(pkg, name, value))
		}
	}
	pkg.MarkComplete()
	return pkg, nil
}

var untyped = map[constant.Kind]types.BasicKind{
	constant.Int: types.UntypedInt, constant.Float: types.UntypedFloat, constant.String: types.UntypedString,
}

func (im *importer) object(pkg *types.Package, name string, v reflect.Value) types.Object {
	if value, ok := v.Interface().(constant.Value); ok {
		return types.NewConst(0, pkg, name, types.Typ[untyped[value.Kind()]], value)
	}
	switch {
	case v.CanAddr():
	case v.Kind() == reflect.Func:
		return types.NewFunc(0, pkg, name, im.signature(nil, v.Type(), 0))
	case v.Kind() == reflect.Pointer:
		return types.NewTypeName(0, pkg, name, im.typeOf(v.Type().Elem()))
	case v.CanInt():
		return types.NewConst(0, pkg, name, im.typeOf(v.Type()), constant.MakeInt64(v.Int()))
	case v.CanUint():
		return types.NewConst(0, pkg, name, im.typeOf(v.Type()), constant.MakeUint64(v.Uint()))
	}
	return types.NewVar(0, pkg, name, im.typeOf(v.Type()))
}

func (im *importer) typeOf(t reflect.Type) types.Type {
	switch {
	case im.named[t] != nil:
		return im.named[t]
	case t.Name() == "" || strings.Contains(t.Name(), "["):
		return im.underlying(t)
	case t.PkgPath() == "":
		return types.Universe.Lookup(t.Name()).Type()
	}
	pkg := im.find(t.PkgPath())
	named := types.NewNamed(types.NewTypeName(0, pkg, t.Name(), nil), nil, nil)
	im.named[t] = named
	// A variable may get this type though no script can write its name.
	im.use(t.PkgPath(), Symbols{t.Name(): reflect.Zero(reflect.PointerTo(t))})
	named.SetUnderlying(im.underlying(t))
	for method := range reflect.PointerTo(t).Methods() {
		receiver := types.Type(named)
		if _, byValue := t.MethodByName(method.Name); !byValue {
			receiver = types.NewPointer(named)
		}
		named.AddMethod(types.NewFunc(0, pkg, method.Name, im.signature(types.NewParam(0, pkg, "", receiver),
			method.Type, 1)))
	}
	return named
}

func (im *importer) underlying(t reflect.Type) types.Type {
	switch t.Kind() {
	case reflect.UnsafePointer:
		return types.Typ[types.UnsafePointer]
	case reflect.Pointer:
		return types.NewPointer(im.typeOf(t.Elem()))
	case reflect.Slice:
		return types.NewSlice(im.typeOf(t.Elem()))
	case reflect.Array:
		return types.NewArray(im.typeOf(t.Elem()), int64(t.Len()))
	case reflect.Map:
		return types.NewMap(im.typeOf(t.Key()), im.typeOf(t.Elem()))
	case reflect.Chan:
		return types.NewChan(types.SendRecv, im.typeOf(t.Elem()))
	case reflect.Func:
		return im.signature(nil, t, 0)
	case reflect.Struct:
		var fields []*types.Var
		for field := range t.Fields() {
			if field.IsExported() {
				fields = append(fields, types.NewField(0, nil, field.Name, im.typeOf(field.Type), field.Anonymous))
			} else {
				fields = append(fields, types.NewField(0, im.find(field.PkgPath), field.Name, types.Typ[types.Int],
					false))
			}
		}
		return types.NewStruct(fields, nil)
	case reflect.Interface:
		var methods []*types.Func
		for method := range t.Methods() {
			if method.IsExported() {
				methods = append(methods, types.NewFunc(0, nil, method.Name, im.signature(nil, method.Type, 0)))
			}
		}
		return types.NewInterfaceType(methods, nil)
	}
	return types.Universe.Lookup(t.Kind().String()).Type()
}

func (im *importer) signature(receiver *types.Var, t reflect.Type, skip int) *types.Signature {
	tuple := func(all []reflect.Type) *types.Tuple {
		var vars []*types.Var
		for _, t := range all {
			vars = append(vars, types.NewParam(0, nil, "", im.typeOf(t)))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(receiver, nil, nil, tuple(slices.Collect(t.Ins())[skip:]),
		tuple(slices.Collect(t.Outs())), t.IsVariadic())
}
