// Usage: node tests/browser/run.js BUILD [WORD]
// Runs the tests of the HTML report, or those with WORD in their names. Any error in the page fails a test.
'use strict';

const assert = require('assert').strict;
const { execFileSync } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { Browser } = require('./chromium');
const tests = { ...require('./page'), ...require('./roofline') };

/** The built programs, run in a folder of their own. */
function programsOf(build, folder) {
    const PATH = [path.resolve(build, 'bin'), path.resolve(build, 'tests'), process.env.PATH].join(path.delimiter);
    const run = (program, args, input) =>
        execFileSync(program, args, { cwd: folder, env: { PATH }, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
    let pages = 0;
    return {
        /** The records of a comparison of two generated traces, given the options of both and those of a alone. */
        compare(both = [], ofA = []) {
            run('trace-gen', ['-o', 'a.json', '--vendor', 'amd', ...both, ...ofA]);
            run('trace-gen', ['-o', 'b.json', '--vendor', 'nvidia', ...both]);
            return run('trace-compare', ['-f', 'ndjson', 'a.json', 'b.json']).trim().split('\n').map(JSON.parse);
        },
        /** The records that a filter makes of these. */
        filter(program, records) {
            const input = records.map((record) => `${JSON.stringify(record)}\n`).join('');
            return run(program, [], input).trim().split('\n').map(JSON.parse);
        },
        report(records) {
            const file = path.join(folder, `${++pages}.html`);
            const input = records.map((record) => `${JSON.stringify(record)}\n`).join('');
            fs.writeFileSync(file, run('trace-report', ['-f', 'html'], input));
            return file;
        },
    };
}

async function runTests(browser, programs, word) {
    let [passed, failed] = [0, 0];
    for (const [name, test] of Object.entries(tests).filter(([title]) => title.includes(word))) {
        browser.problems = [];
        try {
            await test(browser, programs);
            assert.deepEqual(browser.problems, []);
            console.log(`ok    ${name}`);
            passed++;
        } catch (error) {
            console.log(`FAIL  ${name}\n${[error.stack, ...browser.problems].join('\n').replace(/^/gm, '    ')}`);
            failed++;
        }
    }
    console.log(`${passed} passed, ${failed} failed, 0 skipped`);
    return passed > 0 && failed === 0;
}

async function main(build, word = '') {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernpipe-browser-'));
    let browser;
    try {
        browser = new Browser(path.join(folder, 'profile'));
        await browser.start();
        process.exitCode = (await runTests(browser, programsOf(build, folder), word)) ? 0 : 1;
    } finally {
        if (browser) await browser.close();
        fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    }
}

main(...process.argv.slice(2)).catch((error) => {
    console.error(error.message);
    process.exit(2);
});
