package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"opco/pkg/agent"
	"opco/pkg/fault"
	"opco/pkg/text"
)

type skillInput struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" jsonschema:"A file that the skill refers to"`
}

// SkillNamed finds a skill, in whichever way its name is spelt.
func SkillNamed(skills []Skill, name string) (Skill, error) {
	var names []string
	for _, skill := range skills {
		if skill.Name == text.Slug(name) {
			return skill, nil
		}
		names = append(names, skill.Name)
	}
	return Skill{}, fault.New(fault.Usage, "there is no skill %.64q", name).Next("choose one of: %s", strings.Join(names, ", "))
}

// UseSkill is the tool that loads a skill. Until then a model sees only names and descriptions.
func UseSkill(skills []Skill) agent.Tool {
	help := "Load the method for a kind of work, before you start on it. The skills:"
	for _, skill := range skills {
		help += fmt.Sprintf("\n- %s: %s", skill.Name, skill.Description)
	}
	return agent.NewTool("use_skill", help, agent.Reads, func(_ context.Context, call *agent.Call, in skillInput) (agent.Result, error) {
		skill, err := SkillNamed(skills, in.Name)
		if err != nil {
			return agent.Result{}, err
		}
		result := agent.Result{Text: skill.Body}
		if in.File != "" && in.File != skillFile {
			if skill.Dir == "" || strings.Contains("/"+filepath.ToSlash(filepath.Clean(in.File)), "/.") {
				return agent.Result{}, fault.New(fault.BadArguments, "the skill %s has no file %.100q", skill.Name, in.File)
			}
			result.Private = true
			if result.Text, err = readSkillFile(skill.Dir, in.File); err != nil {
				return agent.Result{}, fault.New(fault.BadArguments, "%w", err)
			}
		}
		if tokens := text.Tokens(result.Text); tokens > call.Room {
			result.Text = strings.ToValidUTF8(result.Text[:len(result.Text)*call.Room/tokens], "") + "\n(The rest does not fit.)"
		}
		return result, nil
	})
}
