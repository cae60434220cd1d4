// The HTML report as a reader meets it. Each test gets the browser and the programs.
'use strict';

const assert = require('assert').strict;
const fs = require('fs');

const PICTURES = ['waterfall', 'heatmap', 'timeline', 'pairs'];
const SLOW_GEMM = ['--slow', 'gemm=40'];
const HOSTILE = '</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- "&amp; {{data}}';

const picturesOf = (browser) =>
    browser.call(() => [...document.querySelectorAll('#pictures section')].map((s) => s.id));
const textOf = async (browser, selector) => (await browser.texts(selector)).join('\n');
const pickedLayer = (browser) => browser.call(() => document.querySelector('#timeline select').value);
const warning = (code) => ({ type: 'warning', code, severity: 'warning', message: 'made up' });

function microseconds(text) {
    const [number, unit] = text.replace('−', '-').split(/\s/);
    return Number(number) * { us: 1, ms: 1e3, s: 1e6 }[unit];
}

function pair(name, aTime, bTime, fields = {}, kernelFields = {}) {
    const kernel = (time) => (time ? { name, ts_us: 0, dur_us: time, ...kernelFields } : null);
    return { type: 'pair', step: 0, a: kernel(aTime), b: kernel(bTime), ...fields };
}

/** Checks that the printed figures add up, and returns them by name. */
async function readWaterfall(browser) {
    const names = await browser.texts('#waterfall th');
    const times = (await browser.texts('#waterfall .number')).map(microseconds);
    const end = times[times.length - 1];
    assert.ok(Math.abs(times.slice(0, -1).reduce((x, y) => x + y) - end) < 1e-6, `${times} do not add up`);
    return { start: times[0], end, bars: Object.fromEntries(names.map((name, i) => [name, times[i]]).slice(1, -1)) };
}

module.exports = {
    async 'the verdict comes first, and then the pictures'(browser, { compare, report }) {
        await browser.open(report(compare([], SLOW_GEMM)));
        assert.match((await browser.texts('main h1, main h2'))[0], /slower/);
        assert.deepEqual(await picturesOf(browser), [...PICTURES, 'roofline']);
    },

    async 'the words and tables need no script'(browser, { compare, report }) {
        await browser.open(report(compare([], SLOW_GEMM)), { scripts: false });
        assert.deepEqual(await picturesOf(browser), []);
        assert.match(await textOf(browser, 'td'), /gemm/);
    },

    async "the waterfall of each phase adds up, from b's step to a's"(browser, { compare, report }) {
        const records = compare(['--steps', '6', '--prefill', '2', '--ranks', '2', '--side-stream'], SLOW_GEMM);
        const { phases } = records.find((record) => record.type === 'diff' && record.by === 'total');
        await browser.open(report(records));
        const names = await browser.texts('#phases label');
        assert.deepEqual([...names].sort(), ['decode', 'prefill']);
        await browser.focus('#phases input');
        for (const name of names) {
            const { steps, step_time: time } = phases.find((figures) => figures.phase === name);
            const { start, end, bars } = await readWaterfall(browser);
            assert.ok(Math.abs(start / (time.b_us / steps) - 1) < 0.005);
            assert.ok(Math.abs(end / (time.a_us / steps) - 1) < 0.005);
            assert.ok(!('everything else' in bars));
            await browser.press('ArrowRight');
        }
    },

    async 'the waterfall splits compute by class, per step, and leaves the rest to overlap'(browser, { report }) {
        const steps = [0, 1].flatMap((step) => [
            pair('mm', 50, 20, { step, class: 'gemm' }),
            pair('sum', 9, 1, { step, class: 'comm' }, { class: 'comm' }),
            pair('move', 5, 0, { step, class: 'copy' }, { kind: 'memcpy' }),
        ]);
        const gap = { type: 'step_gap', steps: 2, a_span_us: 130, b_span_us: 62, a_compute_us: 90, b_compute_us: 40,
            a_comm_us: 18, b_comm_us: 2, a_copy_us: 10, b_copy_us: 0, a_idle_us: 12, b_idle_us: 20 };
        await browser.open(report([...steps, gap]));
        assert.deepEqual(await readWaterfall(browser), { start: 31, end: 65, bars: { 'compute · gemm': 30,
            'compute · stream overlap': -5, communication: 8, 'memcpy and memset': 5, idle: -4 } });
    },

    async 'a click or a key in the heat map picks the layer of the timelines'(browser, { compare, report }) {
        await browser.open(report(compare(['--layers', '6'], SLOW_GEMM)));
        await browser.click('#heatmap td.heat');
        assert.equal(await pickedLayer(browser), '0');
        await browser.press('ArrowRight', 'ArrowDown', 'ArrowRight');
        assert.equal(await pickedLayer(browser), '2');
        await browser.press('End', 'ArrowRight');
        assert.equal(await pickedLayer(browser), '5');
        assert.match(await textOf(browser, '#heatmap .readout'), /^Layer 5, /);
        assert.equal((await browser.texts('#heatmap td[tabindex="0"]')).length, 1);
    },

    async 'the heat map signs its cells, and has a chooser of passes'(browser, { report }) {
        const place = (pass, layer) => ({ pass, layer, role: 'mlp' });
        await browser.open(report([pair('x', 9, 1, place(0, 0)), pair('x', 1, 9, place(0, 1)),
            pair('y', 2, 1, place(1, 0))]));
        assert.deepEqual(await browser.texts('#heatmap td.heat'), ['+', '−']);
        await browser.focus('#heatmap select');
        await browser.press('ArrowDown');
        assert.deepEqual(await browser.texts('#heatmap td.heat'), ['+']);
        assert.equal(await pickedLayer(browser), '0 of pass 1');
    },

    async 'the timelines join matches, mark the rest and lead to the table'(browser, { report }) {
        const place = { pass: 0, layer: 0 };
        await browser.open(report([pair('both', 9, 1, place), pair('mine', 2, 0, place), pair('yours', 0, 3, place)]));
        assert.equal((await browser.texts('#timeline .join')).length, 1);
        assert.equal((await browser.texts('#timeline .flag')).length, 2);
        await browser.focus('#timeline .scroll');
        await browser.press('ArrowRight');
        assert.match(await textOf(browser, '#timeline .readout'), /only in a.*mine/);
        await browser.press('Tab', 'Enter');
        assert.match(await textOf(browser, '#pairs .details'), /mine/);
    },

    async 'the table sorts, by pointer and by key'(browser, { report }) {
        await browser.open(report([pair('k9', 3000, 2999), pair('k10', 20, 1), pair('k2', 100, 200)]));
        const names = () => browser.texts('#pairs .pair td:nth-child(2)');
        assert.deepEqual(await names(), ['k2', 'k9', 'k10']);
        await browser.click('#pairs th:nth-child(5) button');
        assert.deepEqual(await names(), ['k9', 'k2', 'k10']);
        await browser.press('Enter');
        assert.deepEqual(await names(), ['k10', 'k2', 'k9']);
        assert.deepEqual(await browser.texts('#pairs th[aria-sort="ascending"]'), ['a']);
    },

    async 'the table searches full names, and a row opens to them'(browser, { report }) {
        const facts = { short: 'mm', op: 'aten::mm', shapes: [[16, 64]], module: 'Linear_3' };
        await browser.open(report([pair('void mm<Hidden>()', 5, 1, { confidence: 0.75 }, facts), pair('add', 9, 1)]));
        await browser.focus('#pairs input');
        await browser.type('hidden ATEN');
        assert.deepEqual(await browser.texts('#pairs .pair td:nth-child(2)'), ['mm']);
        await browser.focus('#pairs .opener');
        await browser.press('Enter');
        const details = await textOf(browser, '#pairs .details');
        for (const fact of ['void mm<Hidden>()', 'aten::mm', '[[16,64]]', 'Linear_3', '0.75'])
            assert.ok(details.includes(fact), fact);
        await browser.click('#pairs .pair');
        assert.equal(await textOf(browser, '#pairs .details'), '');
        await browser.focus('#pairs input');
        await browser.type(' nowhere');
        assert.equal(await textOf(browser, '#pairs [role=status]'), 'No pair matches.');
    },

    async 'names stay text'(browser, { report }) {
        const fields = { pass: 0, layer: 0, role: HOSTILE, class: HOSTILE, phase: HOSTILE };
        await browser.open(report([
            { type: 'trace', trace: HOSTILE, device: HOSTILE }, { type: 'end', trace: HOSTILE },
            pair(`${HOSTILE}\x1b\u202e`, 9, 1, fields, { op: HOSTILE, module: HOSTILE, shapes: [HOSTILE] }),
            pair('__proto__', 1, 1, { step: 1, role: 'constructor' }),
            { ...warning(HOSTILE), message: HOSTILE },
        ]));
        await browser.click('#pairs .pair');
        assert.deepEqual(await picturesOf(browser), PICTURES);
        assert.ok((await browser.texts('#pairs dd')).includes(`${HOSTILE}\\x1b\\u202e`));
        assert.ok((await textOf(browser, '.item')).includes(HOSTILE));
        assert.deepEqual(await browser.texts('img, main script'), []);
    },

    async 'the policy refuses a script that the page did not come with'(browser, { report }) {
        const file = report([pair('x', 2, 1)]);
        fs.appendFileSync(file, '<script>document.title = "ran"</script>');
        await browser.open(file);
        assert.notEqual(await textOf(browser, 'title'), 'ran');
        assert.match(browser.problems.pop(), /Content Security Policy/);
    },

    async 'a scrambled graph leaves only the budget'(browser, { compare, report }) {
        await browser.open(report([...compare([], SLOW_GEMM), warning('SCRAMBLED_GRAPH')]));
        assert.deepEqual(await picturesOf(browser), ['waterfall']);
        for (const name of Object.keys((await readWaterfall(browser)).bars))
            assert.match(name, /^(compute|communication|memcpy and memset|idle)$/);
    },

    async 'different work shows no gap'(browser, { compare, report }) {
        await browser.open(report([...compare([], SLOW_GEMM), warning('DIFFERENT_WORKLOAD')]));
        assert.deepEqual(await picturesOf(browser), ['timeline', 'pairs', 'roofline']);
        assert.doesNotMatch(await textOf(browser, '#timeline, #pairs'), /gap|ratio|slower|faster/);
    },

    async 'pictures with no data are left out, and so are excluded pairs'(browser, { compare, report }) {
        const excluded = pair('left_out', 900, 0, { status: 'excluded', reason: 'outside_step', pass: 0, layer: 0 });
        const cases = [
            [[], []],
            [[{ type: 'kernel', name: 'x', ts_us: 0, dur_us: 1 }], []],
            [[excluded], []],
            [[pair('x', 2, 1), excluded], ['waterfall', 'timeline', 'pairs']],
            [[{ type: 'pair', a: { name: 'x' }, b: { name: 'x' } }], ['pairs']],
            [compare().filter((record) => record.type === 'pair'), PICTURES],
            [compare().filter((record) => record.type !== 'pair'), ['waterfall', 'roofline']],
        ];
        for (const [records, pictures] of cases) {
            await browser.open(report(records));
            assert.deepEqual(await picturesOf(browser), pictures);
            assert.doesNotMatch(await textOf(browser, '#pictures'), /left_out|NaN|undefined|Infinity/);
        }
    },

    async 'a huge comparison makes a small page that says what it cut'(browser, { report }) {
        const records = Array.from({ length: 40000 }, (_, i) => pair(`${i}${'<'.repeat(300)}`, 2 + (i % 97), 1,
            { pass: Math.floor(i / 16000), layer: Math.floor(i / 40) % 400, role: `role_${i % 40}` }));
        const file = report(records);
        assert.ok(fs.statSync(file).size < 5e6);
        await browser.open(file);
        assert.deepEqual(await picturesOf(browser), PICTURES);
        for (const id of ['heatmap', 'timeline', 'pairs'])
            assert.match(await textOf(browser, `#${id} .cut`), /left out/);
        await browser.click('#pairs .more');
        assert.equal((await browser.texts('#pairs .pair')).length, 115);
    },

    async 'the page fits a phone, and follows the colour scheme'(browser, { compare, report }) {
        const file = report(compare(['--layers', '40', '--model', 'moe', '--prefill', '1']));
        const papers = new Set();
        for (const scheme of ['light', 'dark']) {
            await browser.open(file, { width: 360, scheme });
            assert.ok((await browser.call(() => document.documentElement.scrollWidth)) <= 360);
            papers.add(await browser.call(() => getComputedStyle(document.body).backgroundColor));
        }
        assert.equal(papers.size, 2);
    },
};
