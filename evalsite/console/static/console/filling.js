// One request lets simulated workers answer for a few seconds, so the page asks again until the study is full.
document.getElementById("simulation")?.requestSubmit();
