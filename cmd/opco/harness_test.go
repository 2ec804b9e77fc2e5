package main

import (
	"strings"

	"opco/pkg/lab"
)

// The thorough model writes nothing about Rotterdam until it has searched four times.
func init() {
	labModels["thorough"] = func(request lab.Request) lab.Reply {
		if !request.IsBrief() || request.IsRepair() || !strings.Contains(request.Topic(), "Rotterdam") {
			return lab.Competent(request)
		}
		if !request.Offers("web_search") {
			return lab.Reply{Text: "I could not find enough in the rounds that I had."}
		}
		return lab.Writer{Rounds: 4}.Script(request)
	}
}
