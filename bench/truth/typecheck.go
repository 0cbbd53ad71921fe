// Prints every type error of the module in the current folder, tests included.
// `go vet` uses the same go/types, but stops at a package's first error and skips whatever imports a broken package.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

type listed struct {
	ImportPath, Dir, Export                                                string
	GoFiles, TestGoFiles, XTestGoFiles, Imports, TestImports, XTestImports []string
}

var (
	fset     = token.NewFileSet()
	module   = map[string]listed{}
	compiled types.Importer
)

// The packages as one test binary sees them: `tested` includes its own test files.
type universe struct {
	tested  string
	checked map[string]*types.Package
}

func (u universe) Import(path string) (*types.Package, error) {
	own, isOwn := module[path]
	if !isOwn {
		return compiled.Import(path)
	}
	if u.checked[path] == nil {
		names := own.GoFiles
		if path == u.tested {
			names = slices.Concat(names, own.TestGoFiles)
		}
		u.checked[path] = u.check(path, own.Dir, names)
	}
	return u.checked[path], nil
}

func (u universe) check(path, dir string, names []string) *types.Package {
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			fmt.Println(err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: u, Error: func(err error) { fmt.Println(err) }}
	checked, _ := config.Check(path, fset, files, nil)
	return checked
}

func list(args ...string) (all []listed) {
	output, err := exec.Command("go", append([]string{"list", "-e", "-json"}, args...)...).Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		all = append(all, listed{})
		err = decoder.Decode(&all[len(all)-1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "go list:", err)
		os.Exit(1)
	}
	return all
}

func main() {
	own := list("./...")
	var imports []string
	for _, each := range own {
		module[each.ImportPath] = each
		imports = slices.Concat(imports, each.Imports, each.TestImports, each.XTestImports)
	}
	imports = slices.DeleteFunc(imports, func(path string) bool { return module[path].Dir != "" })
	exports := map[string]string{}
	for _, each := range list(append([]string{"-export"}, imports...)...) {
		exports[each.ImportPath] = each.Export
	}
	compiled = importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	untested := universe{checked: map[string]*types.Package{}}
	for _, each := range own {
		untested.Import(each.ImportPath)
		if len(each.TestGoFiles)+len(each.XTestGoFiles) > 0 {
			test := universe{each.ImportPath, map[string]*types.Package{}}
			test.Import(each.ImportPath)
			test.check(each.ImportPath+"_test", each.Dir, each.XTestGoFiles)
		}
	}
}
