package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"opco/config"
	"opco/pkg/evidence"
)

// Page is an entry in the page cache.
type Page struct {
	URL, FinalURL      string
	ETag, LastModified string
	Fetched, Expires   time.Time
	Source             *evidence.Source
}

// CachedPage returns what is cached for url, fresh or not, or nil.
func (s *Store) CachedPage(ctx context.Context, url string) (*Page, error) {
	pages, err := selectAll(ctx, s, func(rows *sql.Rows, page *Page) error {
		var body evidence.Source
		err := rows.Scan(&page.URL, &page.FinalURL, &page.ETag, &page.LastModified, (*instant)(&page.Fetched), (*instant)(&page.Expires),
			decoded{&page.Source}, decoded{&body.Blocks}, decoded{&body.Links}, &body.Text)
		if page.Source != nil {
			page.Source.Text, page.Source.Blocks, page.Source.Links = body.Text, body.Blocks, body.Links
		}
		return err
	}, "SELECT url, final_url, etag, last_modified, fetched, expires, source, blocks, links, text FROM cached_pages WHERE url = ?", url)
	if len(pages) == 0 {
		return nil, err
	}
	return &pages[0], err
}

// CachePage stores a page. The cache keeps the pages among the last 256 MB
// that it was given, and none whose URL holds a key.
func (s *Store) CachePage(ctx context.Context, page Page) error {
	if addresses := page.URL + " " + page.FinalURL; config.Redact(addresses) != addresses {
		return nil
	}
	body := cmp.Or(page.Source, &evidence.Source{})
	source, sourceErr := encode(page.Source)
	blocks, blocksErr := encode(body.Blocks)
	links, linksErr := encode(body.Links)
	if err := errors.Join(sourceErr, blocksErr, linksErr); err != nil {
		return err
	}
	text := config.Redact(body.Text)
	size := int64(len(page.URL) + len(page.FinalURL) + len(source) + len(blocks) + len(links) + len(text))
	return s.write(ctx, func(tx *sql.Tx) error {
		var before int64
		if err := tx.QueryRow("SELECT coalesce(max(filled), 0) FROM cached_pages").Scan(&before); err != nil {
			return err
		}
		if _, err := tx.Exec("DELETE FROM cached_pages WHERE filled <= ?", before+size-s.cacheBytes); err != nil {
			return err
		}
		_, err := tx.Exec("INSERT OR REPLACE INTO cached_pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			page.URL, before+size, page.FinalURL, config.Redact(page.ETag), page.LastModified, instant(page.Fetched), instant(page.Expires),
			source, blocks, links, text)
		return err
	})
}
