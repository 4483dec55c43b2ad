package store

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Vectors are a cache, by model. A server with pgvector also keeps each in that type, and compares them itself.

// floatSize is the number of bytes of each number in a stored vector.
const floatSize = 4

// searchable selects what search can find, among some kinds.
func searchable(kinds []string) Query {
	const isFindable = "status NOT IN ('removed', 'superseded', 'pending', 'rejected', 'elsewhere', 'ended_elsewhere')"

	if len(kinds) == 0 {
		kinds = record.KindNames(func(k *record.Kind) bool { return !k.Unlisted })
	}
	among, args := In(kinds)
	return Query{Where: isFindable + " AND kind IN " + among, Args: args}
}

// Unembedded selects the records that lack a current vector, newest first. One of another dimension is not current,
// since a model can change under its name. With the dimension 0, any will do.
func Unembedded(model string, dimension int, withPrivate bool) Query {
	const (
		hasVector = `EXISTS (SELECT 1 FROM vectors v
			WHERE v.model = ? AND v.num = records.num AND v.seq = records.seq AND ? IN (0, LENGTH(v.data)))`
		hasLabel = "EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = '' AND l.num = records.num)"
	)

	q := searchable(nil).And("NOT "+hasVector, model, floatSize*dimension)
	if !withPrivate {
		q = q.And("NOT "+hasLabel, LabelPrivate)
	}
	q.Order = "num DESC"
	return q
}

// Embed keeps a record's vector, unless the record has changed since it was read.
func (tx *Tx) Embed(model string, r *record.Record, vector []float32) error {
	now, err := tx.row(r.ID)
	if err != nil {
		return err
	}
	if !now.exists() || now.Version != r.Version {
		return nil
	}

	const save = `INSERT INTO vectors (model, num, seq, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (model, num) DO UPDATE SET seq = excluded.seq, data = excluded.data`
	data, _ := binary.Append(nil, binary.LittleEndian, vector) // its size is fixed
	if err := tx.Exec(save, model, now.num, now.seq, data); err != nil {
		return err
	}

	hasPgvector, err := tx.ComparesVectors()
	if err != nil || !hasPgvector {
		return err
	}
	return tx.Exec("UPDATE vectors SET native = ? WHERE model = ? AND num = ?", spellVector(vector), model, now.num)
}

// spellVector returns a vector as pgvector reads it.
func spellVector(vector []float32) string {
	spelled, _ := json.Marshal(vector) // it was read from JSON
	return string(spelled)
}

// pgvectorSchema returns the extension's schema, or "" if the table lacks its column.
func (tx *Tx) pgvectorSchema() (string, error) {
	if !tx.store.isOnServer() {
		return "", nil
	}
	return One[string](tx, `SELECT CAST(CAST(t.typnamespace AS regnamespace) AS TEXT)
		FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		WHERE a.attrelid = CAST('vectors' AS regclass) AND a.attname = 'native'`)
}

// ComparesVectors reports whether the server does that itself.
func (tx *Tx) ComparesVectors() (bool, error) {
	extension, err := tx.pgvectorSchema()
	return extension != "", err
}

// Nearest returns the records whose vectors are most like one of length 1, with the cosines.
func (tx *Tx) Nearest(model string, vector []float32, kinds []string, keep int) ([]Scored, error) {
	extension, err := tx.pgvectorSchema()
	if err != nil {
		return nil, err
	}

	q := searchable(
		kinds,
	).And("v.model = ? AND v.num = records.num AND LENGTH(v.data) = ?", model, floatSize*len(vector))
	q.From = "vectors v CROSS JOIN records"
	if extension != "" {
		return tx.nearestOnServer(q, extension, vector, keep)
	}
	return tx.nearestHere(q, vector, keep)
}

func (tx *Tx) nearestOnServer(q Query, extension string, vector []float32, keep int) ([]Scored, error) {
	q.Order = "2 DESC, 1 DESC"
	q.Limit = keep
	query := q.sql("v.num, -(v.native OPERATOR(" + extension + ".<#>) ?)") // <#> is the inner product, negated
	args := append([]any{spellVector(vector)}, q.Args...)

	var best []Scored
	var s Scored
	err := tx.Each(query, args, []any{&s.Num, &s.Score}, func() error {
		best = append(best, s)
		return nil
	})
	return best, err
}

func (tx *Tx) nearestHere(q Query, vector []float32, keep int) ([]Scored, error) {
	var all []Scored
	var num int
	var data []byte
	err := tx.Each(q.sql("v.num, v.data"), q.Args, []any{&num, &data}, func() error {
		all = append(all, Scored{Num: num, Score: innerProduct(vector, data)})
		return nil
	})
	if err != nil {
		return nil, err
	}

	slices.SortFunc(all, bestFirst)
	return all[:min(len(all), keep)], nil
}

func innerProduct(vector []float32, stored []byte) float64 {
	var sum float32
	for i, x := range vector {
		sum += x * math.Float32frombits(binary.LittleEndian.Uint32(stored[floatSize*i:]))
	}
	return float64(sum)
}
