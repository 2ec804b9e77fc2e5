package tools

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/text"
)

const (
	skillFile           = "SKILL.md"
	maxSkillBytes       = 100_000
	maxSkillDescription = 1024
	maxSkills           = 200
)

// Skill is a method of work in the Agent Skills format: a folder with a
// SKILL.md. It is only text, which grants no tool and runs no script.
type Skill struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description" yaml:"description"`
	// Dir is empty for a skill that ships with opco.
	Dir  string `json:"dir,omitempty" yaml:"-"`
	Body string `json:"-" yaml:"-"`
}

//go:embed skills
var shipped embed.FS

var shippedSkills = sync.OnceValue(func() []Skill {
	var skills []Skill
	files, _ := fs.Glob(shipped, "skills/*/"+skillFile) // a test holds that they load
	for _, file := range files {
		data, _ := shipped.ReadFile(file)
		skill, _ := parseSkill(string(data), path.Base(path.Dir(file)))
		skills = append(skills, skill)
	}
	return skills
})

// FindSkills reads the skills in some folders, then opco's own. Of two with one
// name, the first counts. problems names the files that could not be used.
func FindSkills(dirs ...string) (skills []Skill, problems []error) {
	add := func(skill Skill) {
		if !slices.ContainsFunc(skills, func(other Skill) bool { return other.Name == skill.Name }) {
			skills = append(skills, skill)
		}
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // most desks have no such folder
		for _, entry := range entries {
			folder := filepath.Join(dir, entry.Name())
			if _, err := os.Lstat(filepath.Join(folder, skillFile)); err != nil {
				continue
			}
			if len(skills) == maxSkills {
				problems = append(problems, fmt.Errorf("%s: only the first %d skills are used", dir, maxSkills))
				break
			}
			skill, err := readSkill(folder)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", filepath.Join(folder, skillFile), err))
				continue
			}
			add(skill)
		}
	}
	for _, skill := range shippedSkills() {
		add(skill)
	}
	return skills, problems
}

func readSkill(dir string) (Skill, error) {
	content, err := readSkillFile(dir, skillFile)
	if err != nil {
		return Skill{}, err
	}
	skill, err := parseSkill(content, filepath.Base(dir))
	skill.Dir = dir
	return skill, err
}

// readSkillFile reads text from inside a skill's folder, which no link can leave.
func readSkillFile(dir, name string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxSkillBytes {
		return "", fmt.Errorf("not a text file of at most %d bytes", maxSkillBytes)
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSkillBytes))
	if err != nil {
		return "", err
	}
	return document.Decode(document.Input{Data: data, Origin: evidence.File})
}

var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\z)`)
})

func parseSkill(content, folder string) (Skill, error) {
	front := frontMatter().FindStringSubmatch(content)
	if front == nil {
		return Skill{}, errors.New("it must start with a name and a description between two lines of ---")
	}
	var skill Skill
	if err := yaml.Unmarshal([]byte(front[1]), &skill); err != nil {
		return Skill{}, fmt.Errorf("its front matter: %w", err)
	}
	skill.Name, skill.Description = text.Slug(cmp.Or(skill.Name, folder)), text.Line(skill.Description, maxSkillDescription)
	if skill.Body = strings.TrimSpace(content[len(front[0]):]); skill.Description == "" || skill.Body == "" {
		return Skill{}, errors.New("it needs a description in its front matter, and instructions below that")
	}
	return skill, nil
}
