// Package released checks that what was written against a release, or by one, still works.
package released

import (
	"bytes"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/joinery/joinery"

var record = flag.String("record", "", "a checkout of a release, whose API is then written to testdata/api/NAME.txt, after the folder's name")

// Each file lists a release's API, one promise on a line. The files are never updated.
func TestExportedAPIOnlyGrows(t *testing.T) {
	if *record != "" {
		list := strings.Join(exported(t, *record), "\n") + "\n"
		if err := os.WriteFile("testdata/api/"+filepath.Base(*record)+".txt", []byte(list), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	now := exported(t, "../..")
	releases, _ := filepath.Glob("testdata/api/*.txt")
	if len(releases) == 0 {
		t.Fatal("there is no release to compare with")
	}
	for _, release := range releases {
		for promise := range strings.Lines(string(read(t, release))) {
			if !slices.Contains(now, strings.TrimSpace(promise)) {
				t.Errorf("%s has this, which is gone or has changed: %s", release, promise)
			}
		}
	}
}

// exported lists the API of every package in dir that another module can import.
func exported(t *testing.T, dir string) []string {
	goList := func(args ...string) string {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("go list: %v: %s", err, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList("-export", "-f", "{{.Export}}", path))
	})
	var lines []string
	for path := range strings.FieldsSeq(goList("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")) {
		if strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, promise := range promises(object) {
					lines = append(lines, fmt.Sprintf("%s.%s %s", strings.TrimPrefix(path, module+"/"), name, promise))
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// promises lists what a program may rely on about one declaration.
func promises(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{"const " + spell(object.Type()) + " = " + object.Val().ExactString()}
	case *types.Var:
		return []string{"var " + spell(object.Type())}
	case *types.Func:
		return []string{spell(object.Type())}
	}
	typ := object.Type()
	list := []string{"type " + spell(typ.Underlying())}
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		list = []string{"type struct"}
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				list = append(list, strings.TrimSpace("field "+field.Name()+" "+spell(field.Type())+" "+fields.Tag(i)))
			}
		}
	}
	if types.Comparable(typ) {
		list = append(list, "is comparable")
	}
	for receiver, set := range map[string]types.Type{"T": typ, "*T": types.NewPointer(typ)} {
		for method := range types.NewMethodSet(set).Methods() {
			if method.Obj().Exported() {
				list = append(list, "method ("+receiver+") "+method.Obj().Name()+" "+spell(method.Type()))
			}
		}
	}
	return list
}

// spell leaves out what may change freely: the names of parameters, and where an internal package is.
func spell(typ types.Type) string {
	if f, ok := typ.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		typ = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Name)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
