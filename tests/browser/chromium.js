// Drives headless Chromium through its DevTools pipe, which needs no package and opens no port.
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');

const PATIENCE_MS = 60000;
const FLAGS = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync', '--disable-dev-shm-usage', '--remote-debugging-pipe'];
const KEY_CODES = { Tab: 9, Enter: 13, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

function findChromium() {
    const folders = (process.env.PATH || '').split(path.delimiter);
    const found = ['chromium', 'chromium-browser', 'google-chrome']
        .flatMap((name) => folders.map((folder) => path.join(folder, name)))
        .find((file) => fs.existsSync(file));
    if (!found) throw new Error("chromium is missing; run 'make deps check-browser' to install it");
    return found;
}

/** One browser with one tab. `problems` lists the page's errors, dialogs and requests since it was opened. */
class Browser {
    constructor(profile) {
        // Chromium refuses to start its sandbox as root.
        const flags = [...FLAGS, `--user-data-dir=${profile}`, ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];
        this.child = spawn(findChromium(), flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
        this.exited = new Promise((resolve) => this.child.on('exit', resolve));
        this.waiting = new Map();
        this.problems = [];
        this.sent = 0;
        let rest = '';
        this.child.stdio[4].setEncoding('utf8').on('data', (chunk) => {
            const messages = (rest + chunk).split('\0');
            rest = messages.pop();
            for (const message of messages) this.receive(JSON.parse(message));
        });
    }

    receive({ id, method, params, result, error }) {
        const settle = this.waiting.get(id || method);
        if (settle) settle(error, result);
        const isRequest = method === 'Network.requestWillBeSent' && params.request.url !== this.url;
        if (isRequest || /exceptionThrown|consoleAPICalled|entryAdded|DialogOpening/.test(method))
            this.problems.push(`${method}: ${JSON.stringify(params).slice(0, 600)}`);
        if (method === 'Page.javascriptDialogOpening') this.send('Page.handleJavaScriptDialog', { accept: false });
    }

    /** `key` is a request's number or an event's name. */
    expect(key) {
        return new Promise((resolve, reject) => {
            const timer = setTimeout(() => reject(new Error(`no answer from Chromium (${key})`)), PATIENCE_MS);
            this.waiting.set(key, (error, result) => {
                clearTimeout(timer);
                this.waiting.delete(key);
                if (error) reject(new Error(error.message));
                else resolve(result);
            });
        });
    }

    send(method, params = {}) {
        this.child.stdio[3].write(`${JSON.stringify({ id: ++this.sent, sessionId: this.session, method, params })}\0`);
        return this.expect(this.sent);
    }

    async start() {
        const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
        this.session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
        for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await this.send(`${domain}.enable`);
    }

    async open(file, { width = 1280, scheme = 'light', scripts = true } = {}) {
        const metrics = { width, height: 900, deviceScaleFactor: 1, mobile: false };
        await this.send('Emulation.setDeviceMetricsOverride', metrics);
        await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
        await this.send('Emulation.setScriptExecutionDisabled', { value: !scripts });
        this.url = pathToFileURL(file).href;
        await Promise.all([this.expect('Page.loadEventFired'), this.send('Page.navigate', { url: this.url })]);
    }

    /** Calls a function in the page. Its arguments and its result travel as JSON. */
    async call(action, ...args) {
        const expression = `(${action})(...${JSON.stringify(args)})`;
        const { result, exceptionDetails } = await this.send('Runtime.evaluate', { expression, returnByValue: true });
        if (exceptionDetails) throw new Error(result.description);
        return result.value;
    }

    texts(selector) {
        return this.call((all) => [...document.querySelectorAll(all)].map((node) => node.textContent), selector);
    }

    focus(selector) {
        return this.call((first) => document.querySelector(first).focus(), selector);
    }

    async click(selector) {
        const point = await this.call((first) => {
            const element = document.querySelector(first);
            element.scrollIntoView({ block: 'center', inline: 'center' });
            const box = element.getBoundingClientRect();
            return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        }, selector);
        for (const type of ['mousePressed', 'mouseReleased'])
            await this.send('Input.dispatchMouseEvent', { type, button: 'left', clickCount: 1, ...point });
    }

    async press(...keys) {
        for (const key of keys) {
            const event = { key, code: key, windowsVirtualKeyCode: KEY_CODES[key] };
            await this.send('Input.dispatchKeyEvent', { type: 'keyDown', text: key === 'Enter' ? '\r' : '', ...event });
            await this.send('Input.dispatchKeyEvent', { type: 'keyUp', ...event });
        }
    }

    type(text) {
        return this.send('Input.insertText', { text });
    }

    async close() {
        // Closing the pipe lets it end its own processes before their folder is removed.
        this.child.stdio[3].end();
        const timer = setTimeout(() => this.child.kill('SIGKILL'), 5000);
        await this.exited;
        clearTimeout(timer);
    }
}

module.exports = { Browser };
