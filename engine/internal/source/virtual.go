package source

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Virtual is a Tree that is put together from files of other trees and from strings. Build it
// first, then read it.
type Virtual struct {
	files map[string]func() (*File, error)
	// children holds the names in each directory.
	children map[string]map[string]bool
}

// NewVirtual returns an empty tree.
func NewVirtual() *Virtual {
	return &Virtual{files: map[string]func() (*File, error){}, children: map[string]map[string]bool{".": {}}}
}

// Add puts a file at name, over any that is there.
func (v *Virtual) Add(name string, file *File) {
	v.add(name, func() (*File, error) { return file, nil })
}

// Copy puts the file or directory from of another tree at name. Nothing is read until it is opened.
func (v *Virtual) Copy(name string, tree Tree, from string) {
	if entry, err := tree.Stat(from); err == nil && !entry.IsDir {
		v.add(name, func() (*File, error) { return tree.Open(from) })
	}
	for _, file := range Walk(tree, from, nil) {
		v.add(path.Join(name, Relative(file, path.Clean(from))), func() (*File, error) { return tree.Open(file) })
	}
}

func (v *Virtual) add(name string, open func() (*File, error)) {
	// Cleaning from the top keeps a name with .. inside the tree.
	name = strings.TrimPrefix(path.Clean("/"+name), "/")
	if name == "" {
		return
	}
	v.files[name] = open
	for ; name != "."; name = path.Dir(name) {
		if v.children[path.Dir(name)] == nil {
			v.children[path.Dir(name)] = map[string]bool{}
		}
		v.children[path.Dir(name)][name] = true
	}
}

// Stat implements Tree.
func (v *Virtual) Stat(name string) (Entry, error) {
	name = path.Clean(name)
	switch {
	case escapes(name):
		return Entry{}, ErrOutside
	case v.files[name] == nil && v.children[name] == nil:
		return Entry{}, ErrNotFound
	}
	return Entry{Name: name, Target: name, IsDir: v.files[name] == nil}, nil
}

// List implements Tree.
func (v *Virtual) List(dir string) []Entry {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(v.children[path.Clean(dir)])) {
		entries = append(entries, Entry{Name: name, Target: name, IsDir: v.files[name] == nil})
	}
	return entries
}

// Open implements Tree.
func (v *Virtual) Open(name string) (*File, error) {
	entry, err := v.Stat(name)
	if err != nil {
		return nil, err
	}
	if entry.IsDir {
		return nil, ErrNotFile
	}
	return v.files[entry.Name]()
}

func escapes(cleaned string) bool {
	return cleaned == ".." || strings.HasPrefix(cleaned, "../") || path.IsAbs(cleaned)
}
