// For each line of input, print the type errors in the module at the working folder, then ".".
// Unlike `go vet`, this goes on to the packages that import one with errors.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

var (
	files    = token.NewFileSet()
	standard = importer.ForCompiler(files, "source", nil)
)

type module struct {
	name    string
	checked map[string]*types.Package
}

func (m module) Import(name string) (*types.Package, error) {
	if name != m.name && !strings.HasPrefix(name, m.name+"/") {
		if strings.Contains(strings.Split(name, "/")[0], ".") {
			return nil, fmt.Errorf("a dependency")
		}
		return standard.Import(name)
	}
	if m.checked[name] == nil {
		folder := path.Join(".", strings.TrimPrefix(name, m.name))
		found, _ := build.ImportDir(folder, 0)
		m.checked[name] = m.check(name, folder, found.GoFiles)
	}
	return m.checked[name], nil
}

func (m module) check(name, folder string, names []string) *types.Package {
	var trees []*ast.File
	for _, each := range names {
		tree, err := parser.ParseFile(files, path.Join(folder, each), nil, 0)
		if err != nil {
			fmt.Printf("%s\t1\tsyntax\t%v\n", path.Join(folder, each), err)
		}
		trees = append(trees, tree)
	}
	config := types.Config{Importer: m, Error: func(err error) {
		problem := err.(types.Error)
		at, words := files.Position(problem.Pos), strings.Fields(problem.Msg)
		if !problem.Soft && !strings.HasPrefix(problem.Msg, "\t") {
			fmt.Printf("%s\t%d\ttypes\t%s\n", at.Filename, at.Line, strings.Join(words, " "))
		}
	}}
	checked, _ := config.Check(name, files, trees, nil)
	return checked
}

func main() {
	for input := bufio.NewScanner(os.Stdin); input.Scan(); fmt.Println(".") {
		m := module{os.Args[1], map[string]*types.Package{}}
		filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
			if found, err := build.ImportDir(folder, 0); entry.IsDir() && err == nil {
				name := path.Join(m.name, folder)
				m.check(name, folder, append(found.GoFiles, found.TestGoFiles...))
				m.check(name+"_test", folder, found.XTestGoFiles)
			}
			return nil
		})
	}
}
