package desk

import (
	"fmt"
	"path/filepath"

	"opco/config"
	"opco/pkg/tools"
)

// skillsDir holds a folder for each skill, in a desk and in the user's config directory.
const skillsDir = "skills"

// Skills lists the desk's skills, the user's and opco's own, and says which files could not be used.
func (d *Desk) Skills() ([]tools.Skill, []error) {
	dirs := []string{d.Config.Resolve(skillsDir), d.Config.Resolve(filepath.Join(".agents", skillsDir))}
	if user := config.UserDir(); user != "" {
		dirs = append(dirs, filepath.Join(user, skillsDir))
	}
	return tools.FindSkills(dirs...)
}

// Skill returns the instructions of the named skill.
func (d *Desk) Skill(name string) (string, error) {
	skills, problems := d.Skills()
	skill, err := tools.SkillNamed(skills, name)
	if err != nil && len(problems) > 0 {
		err = fmt.Errorf("%w (not usable: %w)", err, problems[0])
	}
	return skill.Body, err
}
