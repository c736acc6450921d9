mission:
  key: research
  title: Research
  description: From a question to a report with its sources
  steps:
    - id: question
      name: Question
      description: Fix the question and its limits
      order: 1
    - id: methodology
      name: Methodology
      description: Choose how to find out
      order: 2
      depends_on: [question]
    - id: gather
      name: Gather
      description: Collect the sources
      order: 3
      depends_on: [methodology]
    - id: analyze
      name: Analyze
      description: Weigh the sources
      order: 4
      depends_on: [gather]
    - id: synthesize
      name: Synthesize
      description: Answer the question
      order: 5
      depends_on: [analyze]
    - id: publish
      name: Publish
      description: Write the report
      order: 6
      depends_on: [synthesize]
  runtime:
    loop_type: sequential
    step_transition: manual
    prompt_template_dir: command-templates
    terminal_step: publish
