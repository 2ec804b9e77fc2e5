package brief

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/report"
)

// A bundle is a zip of brief.md, manifest.json and sources/*.txt.
const (
	bundleFormat   = "opco-bundle"
	bundleVersion  = 1
	bundleBrief    = "brief.md"
	bundleManifest = "manifest.json"
	bundleSources  = "sources"
	maxBundleBytes = 256 << 20
)

// BundleDir is the folder that a bundle's brief is taken to be in. No file is read from it.
func BundleDir() string {
	dir, _ := filepath.Abs(filepath.FromSlash("/bundle")) // fails only without a working directory
	return dir
}

// BundleSharing is how private sources go into a bundle.
func BundleSharing(wholeText bool) report.Sharing {
	return report.Sharing{Folder: filepath.Join(BundleDir(), bundleSources), WholeText: wholeText}
}

type manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Brief is the SHA-256 of brief.md.
	Brief   string          `json:"brief"`
	Sources []bundledSource `json:"sources"`
	Claims  []Claim         `json:"claims"`
}

// bundledSource has the SHA-256 of File as its Hash. A private source's URL is relative to the bundle.
type bundledSource struct {
	evidence.Source
	File   string           `json:"file"`
	Ranges []evidence.Block `json:"blocks"`
}

// PackBundle packs a brief that has been shared with BundleSharing.
func PackBundle(b report.Brief) ([]byte, error) {
	b.Dir = BundleDir()
	markdown := b.Markdown()
	m := manifest{Format: bundleFormat, Version: bundleVersion, Brief: evidence.HashOf(markdown)}
	cited := b.Cited()
	for _, claim := range b.Draft.Claims {
		// A sentence that was left out must not come back by way of the manifest.
		if claim.Verdict.Passed() && len(claim.Support) > 0 && slices.Contains(cited, claim.Support[0].Passage.Source) {
			m.Claims = append(m.Claims, ClaimsOf(&report.Report{Claims: []*report.Claim{claim}})...)
		}
	}
	files := []report.File{{Name: bundleBrief, Content: markdown}}
	for i, source := range cited {
		entry := bundledSource{Source: *source, File: path.Join(bundleSources, fmt.Sprintf("%d.txt", i+1)), Ranges: source.Blocks}
		entry.Hash = evidence.HashOf(source.Text)
		if source.Private() {
			if entry.URL = path.Join(bundleSources, filepath.Base(source.URL)); !slices.ContainsFunc(files, func(f report.File) bool { return f.Name == entry.URL }) {
				entry.File = entry.URL
			}
		}
		m.Sources, files = append(m.Sources, entry), append(files, report.File{Name: entry.File, Content: source.Text})
	}
	listing, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return nil, err
	}
	return report.Zip(append(files, report.File{Name: bundleManifest, Content: string(listing) + "\n"}))
}

// Bundle is an opened bundle.
type Bundle struct {
	Markdown string
	// Record holds only the sources whose text has its hash.
	Record Record
	// Edited names the files that do not have their hash, or are missing.
	Edited []string
}

// OpenBundle returns nil if data is not a bundle.
func OpenBundle(data []byte) (*Bundle, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil //nolint:nilerr // not a zip, so not a bundle
	}
	// Unpacking and packing again often puts everything in one folder.
	nested, _ := fs.Glob(archive, "*/"+bundleManifest)
	folder := "."
	if _, err := fs.Stat(archive, bundleManifest); err != nil {
		if len(nested) == 0 {
			return nil, nil
		}
		folder = path.Dir(nested[0])
	}
	damaged := func(cause error) error {
		return fault.New(fault.Rejected, "the bundle is damaged: %w", cause).Next("ask for a new copy")
	}
	// Unpackers differ on which of two files with one name they keep.
	names := map[string]bool{}
	for _, file := range archive.File {
		if names[path.Clean(file.Name)] {
			return nil, damaged(fmt.Errorf("it holds %s twice", file.Name))
		}
		names[path.Clean(file.Name)] = true
	}
	room := int64(maxBundleBytes)
	read := func(name string) (string, error) {
		file, err := archive.Open(path.Join(folder, name))
		if err != nil {
			return "", err
		}
		defer file.Close()
		// The zip reader fails on a file that is longer than it says.
		if info, err := file.Stat(); err != nil || info.Size() < 0 || info.Size() > room {
			return "", fmt.Errorf("it unpacks to more than %d MB", maxBundleBytes>>20)
		}
		content, err := io.ReadAll(file)
		room -= int64(len(content))
		return string(content), err
	}

	var m manifest
	listing, err := read(bundleManifest)
	if err == nil {
		err = json.Unmarshal([]byte(listing), &m)
	}
	switch {
	case err != nil:
		return nil, damaged(err)
	case m.Format != bundleFormat:
		return nil, nil
	case m.Version > bundleVersion:
		return nil, fault.New(fault.Usage, "the bundle is of version %d, and this opco reads version %d", m.Version, bundleVersion).Next("upgrade opco")
	case len(m.Sources) > maxCitedSources:
		return nil, damaged(fmt.Errorf("it lists more than %d sources", maxCitedSources))
	}
	bundle := &Bundle{Record: Record{Dir: BundleDir(), Claims: m.Claims}}
	if bundle.Markdown, err = read(bundleBrief); err != nil {
		return nil, damaged(err)
	}
	if evidence.HashOf(bundle.Markdown) != m.Brief {
		bundle.Edited = append(bundle.Edited, bundleBrief)
	}
	for _, entry := range m.Sources {
		source := entry.Source
		source.Text, err = read(entry.File)
		if err != nil || evidence.HashOf(source.Text) != source.Hash || !fits(entry.Ranges, len(source.Text)) {
			bundle.Edited = append(bundle.Edited, entry.File)
			continue
		}
		if source.Blocks = entry.Ranges; source.Private() {
			source.URL = filepath.Join(BundleDir(), filepath.FromSlash(source.URL))
		}
		bundle.Record.Sources = append(bundle.Record.Sources, &source)
	}
	return bundle, nil
}

// fits reports whether blocks are ranges of a text, and do not multiply it.
func fits(blocks []evidence.Block, size int) bool {
	covered := 0
	for _, block := range blocks {
		if covered += block.End - block.Start; block.Start < 0 || block.Start > block.End || block.End > size || covered > 10*size {
			return false
		}
	}
	return true
}
