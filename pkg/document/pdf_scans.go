package document

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// describeScans names the pages that are images. It is empty if there are none.
func describeScans(pages []pdfPage) string {
	const mostRuns = 6
	var runs []string
	count := 0
	for first := 0; first < len(pages); first++ {
		if !pages[first].Scanned {
			continue
		}
		last, run := first, strconv.Itoa(first+1)
		for last+1 < len(pages) && pages[last+1].Scanned {
			last++
			run = fmt.Sprintf("%d-%d", first+1, last+1)
		}
		runs, count, first = append(runs, run), count+last-first+1, last
	}
	switch {
	case count == 0:
		return ""
	case count == 1:
		return "page " + runs[0] + " is an image and was not read"
	case len(runs) > mostRuns:
		return fmt.Sprintf("%d of %d pages are images and were not read", count, len(pages))
	}
	return "pages " + strings.Join(runs, ", ") + " are images and were not read"
}

// isPicture reports whether images cover half of a page.
func isPicture(engine pdfium.Pdfium, page requests.Page, height float64) bool {
	var covered float64
	for index := range must(engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count {
		object := must(engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})).PageObject
		if holdsImage(engine, object) {
			box := must(engine.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}))
			covered += float64((box.Right - box.Left) * (box.Top - box.Bottom))
		}
	}
	return 2*covered > height*must(engine.FPDF_GetPageWidth(&requests.FPDF_GetPageWidth{Page: page})).Width
}

func holdsImage(engine pdfium.Pdfium, outer references.FPDF_PAGEOBJECT) bool {
	if kind := must(engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: outer})).Type; kind != enums.FPDF_PAGEOBJ_FORM {
		return kind == enums.FPDF_PAGEOBJ_IMAGE
	}
	for index := range must(engine.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: outer})).Count {
		object := must(engine.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: outer, Index: uint64(index)})).PageObject
		if holdsImage(engine, object) {
			return true
		}
	}
	return false
}
