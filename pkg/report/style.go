package report

// PageStyle is the CSS of an exported page, for pages that stand beside one.
func PageStyle() string { return pageStyle }
